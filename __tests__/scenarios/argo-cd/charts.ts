import {expect} from '@jest/globals'
import {MANUAL} from '../../fixtures/argo-cd.js'
import {PREVIOUS, WANTED} from '../../fixtures/common.js'
import {expectStillWaiting} from '../../lab/scenario/patience.js'
import {expectWarning, NO_FOLLOW} from '../cases/parts.js'
import {RECONCILING, type Stage, type StagedTest} from './stage.js'

/** Good releases of a chart in a Helm repository. */
export function testCharts(test: StagedTest): void {
  test('a first install', async stage => {
    await stage.publish(WANTED)
    stage.lab.kubelet.hold(stage.names.otherNamespace)
    await stage.create(stage.helmSource())
    await stage.expectFollowedTo(WANTED, {})
  })

  test('Synced and Healthy at the version before, until its next poll', async stage => {
    const app = await stage.installed()
    await stage.publish(WANTED)
    await stage.expectFollowedTo(WANTED, {}, async run => {
      await run.untilLogged(`Argo CD still sees ${PREVIOUS}, not ${WANTED}`)
      await expectStillWaiting(run, 'before Argo CD had looked')
      await app.refresh()
    })
  })

  test('`reconcile` gets past its cache of the index', async stage => {
    await stage.installed()
    await stage.publish(WANTED)
    await stage.expectFollowedTo(WANTED, RECONCILING)
  })

  test('a pin that is moved before the chart is published', async stage => {
    const app = await stage.installed(stage.helmSource(PREVIOUS))
    await stage.expectFollowedTo(WANTED, {}, async run => {
      await app.edit({spec: {source: {targetRevision: WANTED}}})
      await run.untilLogged('ComparisonError')
      await expectStillWaiting(run, 'while the status only repeated the pin')
      await stage.publish(WANTED)
      await app.refresh()
    })
  })

  test('a pin that stays', async stage => {
    await stage.installed(stage.helmSource(PREVIOUS))
    await stage.expectEnding('not_applicable', {state: 'not_following', runningVersion: PREVIOUS}, {inputs: NO_FOLLOW})
  })

  test('auto-sync is off, and a dry run and a partial sync are not enough', async stage => {
    const app = await stage.installed()
    await app.edit(MANUAL)
    await stage.publish(WANTED)
    await stage.expectFollowedTo(WANTED, RECONCILING, async run => {
      await run.untilLogged('auto-sync is off: nothing happens until someone syncs it')
      const web = {group: 'apps', kind: 'Deployment', name: stage.names.name}
      for (const request of [{dryRun: true}, {resources: [web]}]) {
        const [field] = Object.keys(request)
        await app.sync(request)
        await app.until(
          'done',
          ({operationState: state}) => state?.phase === 'Succeeded' && state.operation.sync[field]
        )
        await app.refresh()
        await expectStillWaiting(run, `after a sync with ${field}`)
      }
      await app.sync()
    })
  })

  test('a version that renders the same manifests, and is never synced', async stage => {
    const app = await stage.installed()
    await stage.publish(WANTED, {rendersAs: PREVIOUS})
    await stage.expectEnding('rolled_out', {runningVersion: WANTED}, RECONCILING)
    expect((await app.status()).history).toMatchObject([{revision: PREVIOUS}])
  })

  test('a source with all that Argo CD drops when it copies one into the status', async stage => {
    const helm = {
      passCredentials: false,
      releaseName: '',
      valueFiles: [],
      parameters: [{name: 'unused', value: '', forceString: false}],
      valuesObject: {off: false, none: null, empty: {}, list: [], text: '', zero: 0, large: 1e21, deep: [{a: null}]}
    }
    await stage.installed({...stage.helmSource(), path: '', helm})
    await stage.publish(WANTED)
    await stage.expectFollowedTo(WANTED, RECONCILING)
  })

  /** Under any other address than its own, a cluster is another one to Argo CD. */
  async function installedUnderAnotherName(stage: Stage): Promise<void> {
    const {backend, argoCd} = stage.lab
    const {name} = stage.names
    const {url: server, authority} = backend.plane
    const config = JSON.stringify({bearerToken: backend.plane.token(), tlsClientConfig: {caData: btoa(authority.cert)}})
    await argoCd.register(`cluster-${name}`, {name, server, config}, 'cluster')
    await stage.installed(undefined, {spec: {destination: {server: null, name}}})
    await stage.publish(WANTED)
  }

  test('its own cluster under another name', async stage => {
    await installedUnderAnotherName(stage)
    await stage.expectFollowedTo(WANTED, RECONCILING)
  })

  test("where its workloads are out of sight, Argo CD's health decides", async stage => {
    await installedUnderAnotherName(stage)
    const letLastStart = stage.lab.kubelet.hold(stage.names.otherNamespace)
    const role = [{verbs: ['list', 'watch', 'patch'], resources: ['applications.argoproj.io']}]
    const {result} = await stage.expectEnding('rolled_out', {workloads: []}, {...RECONCILING, role}, async run => {
      await run.untilLogged('where Argo CD reports it as Progressing')
      await expectStillWaiting(run, 'while a new pod was not running')
      letLastStart()
    })
    expectWarning(result, /another cluster/)
  })

  test('an image that is changed by hand holds the wait until the next sync', async stage => {
    const {name, namespace} = stage.names
    await stage.publish(WANTED)
    const app = await (await stage.create(stage.helmSource())).untilHealthy()
    const {plane} = stage.lab.backend
    await plane.kubectl('set', 'image', `deployment/${name}`, '*=registry.example.com/web:0', '--namespace', namespace)
    await app.until('OutOfSync', ({sync}) => sync.status === 'OutOfSync')
    await stage.expectEnding('rolled_out', {runningVersion: WANTED}, RECONCILING, async run => {
      await run.untilLogged('no longer has the image')
      await expectStillWaiting(run, 'while another image ran')
      await app.sync()
    })
  })

  test('replicas that are changed after the sync are a warning', async stage => {
    const {name, namespace} = stage.names
    await stage.publish(WANTED)
    const app = await (await stage.create(stage.helmSource())).untilHealthy()
    await stage.lab.backend.plane.kubectl('scale', `deployment/${name}`, '--replicas=1', '--namespace', namespace)
    await app.until('OutOfSync', ({sync}) => sync.status === 'OutOfSync')
    const {result} = await stage.expectEnding('rolled_out', {runningVersion: WANTED}, RECONCILING)
    expectWarning(result, new RegExp(`still OutOfSync.*Deployment ${name}`))
  })
}
