// Giant Swarm's Apps, from a catalog on loopback.
import {failed, ran, type LiveScenario} from '../../lab/live/scenario.js'
import type {Stage} from '../../lab/live/stage.js'
import type {Manifest} from '../../lab/manifest.js'
import {bootstrap, merge} from './commits.js'
import {kustomization, KUSTOMIZE, waitForChart} from './flux.js'
import {configMap, CRASHING, migration, SHORT_DEADLINE, webChart, type Build} from './manifests.js'

const API = 'application.giantswarm.io/v1alpha1'
const NEEDS = ['app-operator', 'chart-operator']

function app(s: Stage, fields: object = {}): Manifest {
  const labels = {'app-operator.giantswarm.io/version': '0.0.0'}
  const {name, namespace} = s
  const spec = {
    catalog: name,
    catalogNamespace: namespace,
    name,
    namespace,
    version: '1.1.0',
    kubeConfig: {inCluster: true}
  }
  return s.object(API, 'App', {metadata: {labels}, spec: {...spec, ...fields}})
}

/** app-operator keeps an index for a while, so both versions are in it from the start. */
async function catalog(s: Stage, build?: Build, ...others: Manifest[]): Promise<void> {
  await s.publish.chart('helm-repository', webChart(s.name, '1.1.0'))
  await s.publish.chart('helm-repository', webChart(s.name, '1.2.0', build, ...others))
  const storage = {type: 'helm', URL: `${s.publish.helmUrlOf(s.name)}/`}
  const spec = {title: s.name, description: 'Charts', logoURL: '', storage, repositories: [storage]}
  await s.create(s.object(API, 'Catalog', {spec}))
}

const deployed = (s: Stage) => s.seen('App', ({status}) => status?.release?.status === 'deployed')

async function upgrade(s: Stage, build?: Build, ...others: Manifest[]): Promise<void> {
  await catalog(s, build, ...others)
  await s.create(app(s))
  await Promise.all([deployed(s), s.seen('Deployment', ({status}) => status.availableReplicas === 2)])
  await waitForChart(s)
  await s.patch(app(s), {spec: {version: '1.2.0'}})
}

export const APPS: LiveScenario[] = [
  {
    id: 'app/upgrade',
    title: 'an App is deployed long before its pods are ready',
    needs: NEEDS,
    verdict: 'rolled_out',
    async play(s) {
      await upgrade(s, {run: 'serve 4'})
      return ran(s.facts.serving('1.2.0'), s.facts.helm('deployed', '1.2.0'))
    }
  },
  {
    id: 'app/failed-hook',
    title: "an App's migration fails",
    needs: NEEDS,
    verdict: 'rollout_failed',
    says: [/-migrate/],
    async play(s) {
      await upgrade(s, {}, migration(s.name, '1.2.0', 'crash'))
      return failed(s.facts.helm('failed', '1.2.0'))
    }
  },
  {
    id: 'app/crash',
    title: 'an App is deployed, but its pods crash',
    needs: NEEDS,
    verdict: 'rollout_failed',
    says: [/CrashLoopBackOff/],
    async play(s) {
      await upgrade(s, {...CRASHING, spec: SHORT_DEADLINE})
      return failed(s.facts.container('crashed', '1.2.0'))
    }
  },
  {
    id: 'app/new-values',
    title: 'a commit gives an App new values, which its status does not acknowledge',
    needs: [...NEEDS, ...KUSTOMIZE],
    verdict: 'rolled_out',
    async play(s) {
      await catalog(s)
      await bootstrap(s, {'app/app.yaml': app(s)}, [kustomization(s, 'app')])
      await deployed(s)
      await merge(s, 'Change the greeting', {
        'app/values.yaml': configMap('values', {values: 'greeting: hello'}),
        'app/app.yaml': app(s, {userConfig: {configMap: {name: 'values', namespace: s.namespace}}})
      })
      return ran(s.facts.serving('1.1.0/hello'), s.facts.helm('deployed', '1.1.0', 2))
    }
  }
]
