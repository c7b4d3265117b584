// Staging stands for the management cluster here, and production for its workload cluster.
import {expect} from '@jest/globals'
import {existsSync} from 'node:fs'
import {join} from 'node:path'
import {app, deployApp} from '../../fixtures/app.js'
import {manifest, WANTED} from '../../fixtures/common.js'
import {deploy} from '../../fixtures/helm-controller.js'
import {pod} from '../../fixtures/pods.js'
import {after} from '../../fixtures/story.js'
import {deploymentUpdate, fluxUpgrade} from '../../fixtures/upgrade.js'
import {releasePullRequest} from '../../lab/action/events.js'
import {kubeconfigText, type KubeconfigContext} from '../../lab/kubeconfig.js'
import {expectStillWaiting} from '../../lab/scenario/patience.js'
import {expectEnding} from '../../lab/scenario/verify.js'
import {tale, type World} from '../../lab/scenario/world.js'
import {expectWarning} from '../cases/parts.js'

const SECRET = 'edge-kubeconfig'

const DEPLOYERS = {
  HelmRelease({names}: World) {
    const {release, source} = fluxUpgrade(names, {spec: {kubeConfig: {secretRef: {name: SECRET}}}})
    return [source(), after(release, deploy(WANTED))]
  },
  App: ({names}: World) => [after(app({...names, cluster: 'edge'}), deployApp())]
}

function secretOf({names}: World, context: KubeconfigContext) {
  const secret = manifest('v1', 'Secret', {...names, name: SECRET}, {data: {value: btoa(kubeconfigText(context))}})
  return {...secret, metadata: {...secret.metadata, generation: undefined}}
}

/** A deployer that claims success, while the workload cluster is halfway through. */
async function deployElsewhere(world: World, context: KubeconfigContext, kind: keyof typeof DEPLOYERS = 'HelmRelease') {
  const objects = DEPLOYERS[kind](world)
  const web = deploymentUpdate(objects.at(-1)!)
  releasePullRequest(world.github, WANTED)
  await world.staging.apply([secretOf(world, context), ...objects])
  await world.production.apply([...web.before, ...web.applied, ...web.surging])
  const kubeconfig = kubeconfigText(world.staging.context)
  return {web, start: (inputs = {}) => world.start({kubeconfig, 'remote-clusters': 'true', ...inputs})}
}

export const WORKLOAD_CLUSTERS = [
  ...(['HelmRelease', 'App'] as const).map(kind =>
    tale(`${kind}: the workloads are judged and diagnosed on their own cluster`, async world => {
      const {github, staging, production} = world
      const {web, start} = await deployElsewhere(world, production.context, kind)
      const stuck = pod(web.newSet, {state: 'image-pull'})
      await production.apply([stuck])
      // A finished namesake on the management cluster proves nothing.
      await staging.apply([...web.before, ...web.applied, ...web.done])
      const run = start()
      await run.untilLogged('ImagePullBackOff')
      await expectStillWaiting(run, 'while a pod of the workload cluster is stuck')
      await production.apply([{removed: stuck}, ...web.done])
      const result = await run.finished

      expectEnding(result, 'rolled_out')
      expect(result.document).toMatchObject({warnings: [], deployments: [{kind, workloads: [{ready: true}]}]})
      expect(result.masks).toContain(production.context.user)
      const said = JSON.stringify([result.log, result.summary, result.outputs, github.writes])
      expect(said).not.toContain(production.context.user)
    })
  ),

  tale('a kubeconfig with an exec plugin is refused, and the plugin is not run', async world => {
    const trace = join(world.folder, 'ran')
    const args = ['-e', `fs.writeFileSync(${JSON.stringify(trace)}, '')`]
    const exec = {
      apiVersion: 'client.authentication.k8s.io/v1',
      interactiveMode: 'Never',
      command: process.execPath,
      args
    }
    const context = {...world.production.context, user: {exec}}
    const {start} = await deployElsewhere(world, context)
    const result = await start().finished

    expectEnding(result, 'rolled_out')
    expectWarning(result, /refused.*exec plugin/)
    expect(existsSync(trace)).toBe(false)
    expectEnding(await start({strict: 'true'}).finished, 'unverified')

    // As the step's own kubeconfig, the same one does leave the trace.
    const trusting = world.start({installation: 'production', kubeconfig: kubeconfigText(context)})
    await trusting.until('the plugin had run', () => existsSync(trace))
  }),

  tale('a kubeconfig that names a file is refused, and the file is not read', async world => {
    const {context} = world.production
    const {start} = await deployElsewhere(world, {...context, user: {tokenFile: world.write('token', context.user)}})
    const result = await start().finished

    // With the token it would have masked it, and seen the unfinished Deployment.
    expectEnding(result, 'rolled_out')
    expectWarning(result, /refused.*local file/)
    expect(result.masks).not.toContain(context.user)
  }),

  tale('an unreachable workload cluster is never green', async world => {
    const {start} = await deployElsewhere(world, await world.unreachable('edge'))
    const result = await start({timeout: '20s'}).finished
    expectEnding(result, 'remote_error')
    expect(result.outputs.reason).toContain(SECRET)
  }),

  tale('a Secret whose token was refused is read again', async world => {
    const {context} = world.production
    const {web, start} = await deployElsewhere(world, {...context, user: 'an-expired-token'})
    await world.production.apply(web.done)
    const run = start()
    await run.untilLogged(/refused|401/)
    await expectStillWaiting(run, 'while the workload cluster refuses it')
    await world.staging.apply([secretOf(world, context)])
    const result = await run.finished
    expectEnding(result, 'rolled_out')
    expect(result.document.deployments[0].workloads).toMatchObject([{ready: true}])
  }),

  tale('a Secret that it may not read is a setup error that names the permission', async world => {
    const {start} = await deployElsewhere(world, world.production.context)
    const kubeconfig = await world.staging.backend.kubeconfig([{verbs: ['list', 'watch']}])
    const result = await start({kubeconfig}).finished
    expectEnding(result, 'usage')
    expect(result.outputs.reason).toContain('cannot get secrets')
  }),

  tale("without remote-clusters it takes the word of Helm's wait, which strict refuses", async world => {
    const {start} = await deployElsewhere(world, world.production.context)
    const lenient = await start({'remote-clusters': 'false'}).finished
    expectEnding(lenient, 'rolled_out')
    expectWarning(lenient, /remote-clusters/)
    expect(lenient.masks).not.toContain(world.production.context.user)
    expectEnding(await start({'remote-clusters': 'false', strict: 'true'}).finished, 'unverified')
  })
]
