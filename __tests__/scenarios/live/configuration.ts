// Commits that change only a ConfigMap, which we do not read.
import {held, ran, type LiveScenario} from '../../lab/live/scenario.js'
import {bootstrap, merge} from './commits.js'
import {gitRepository, isReady, kustomization, KUSTOMIZE} from './flux.js'
import {configMap, deployment, webChart} from './manifests.js'

const APP_API = 'application.giantswarm.io/v1alpha1'

export const CONFIGURATION: LiveScenario[] = [
  {
    id: 'flagger/suspended-configuration',
    title: 'a commit changes the ConfigMap of a suspended Canary, with on-pause: succeed',
    needs: [...KUSTOMIZE, 'flagger'],
    verdict: 'paused',
    says: [/suspended/, /ConfigMap/],
    async play(s) {
      const spec = {
        targetRef: {apiVersion: 'apps/v1', kind: 'Deployment', name: s.name},
        service: {port: 80},
        analysis: {interval: '10s', iterations: 2, threshold: 2}
      }
      const canary = s.object('flagger.app/v1beta1', 'Canary', {spec})
      const build = {spec: {replicas: null}, container: {envFrom: [{configMapRef: {name: s.name}}]}}
      const settings = (GREETING: string) => ({'app/settings.yaml': configMap(s.name, {GREETING})})
      await s.publish.commit('Deploy the app', {
        'app/app.yaml': [deployment(s.name, '1.1.0', build), canary],
        ...settings('hi')
      })
      await s.create(gitRepository(s), kustomization(s, 'app'))
      await s.seen('Kustomization', isReady)
      await s.seen('Canary', ({status}) => status?.phase === 'Initialized')
      await s.patch(canary, {spec: {suspend: true}})
      const neverPromoted = s.facts.neverServing('1.1.0/hello', {count: 1, named: /-primary-/})
      await merge(s, 'Change the greeting', settings('hello'), {'on-pause': 'succeed'})
      const moment = await s.seen('ConfigMap', ({data}) => data.GREETING === 'hello')
      await s.pause(25)
      return held(neverPromoted, {what: 'the ConfigMap has the new greeting', moment})
    }
  },
  {
    id: 'app/new-configuration',
    title: "a commit changes only the ConfigMap with an App's values",
    needs: ['app-operator', 'chart-operator', ...KUSTOMIZE],
    verdict: 'rolled_out',
    async play(s) {
      const {name, namespace} = s
      await s.publish.chart('helm-repository', webChart(name, '1.1.0'))
      const storage = {type: 'helm', URL: `${s.publish.helmUrlOf(name)}/`}
      const catalog = {title: name, description: 'Charts', logoURL: '', storage, repositories: [storage]}
      await s.create(s.object(APP_API, 'Catalog', {spec: catalog}))
      const app = s.object(APP_API, 'App', {
        metadata: {labels: {'app-operator.giantswarm.io/version': '0.0.0'}},
        spec: {
          ...{catalog: name, catalogNamespace: namespace, name, namespace, version: '1.1.0'},
          kubeConfig: {inCluster: true},
          userConfig: {configMap: {name: 'values', namespace}}
        }
      })
      const values = (greeting: string) => ({'app/values.yaml': configMap('values', {values: `greeting: ${greeting}`})})
      await bootstrap(s, {'app/app.yaml': app, ...values('hi')}, [kustomization(s, 'app')], '1.1.0/hi')
      await s.seen('App', ({status}) => status?.release?.status === 'deployed')
      await s.pause(3)
      await merge(s, 'Change the greeting', values('hello'))
      return ran(s.facts.serving('1.1.0/hello'), s.facts.helm('deployed', '1.1.0', 2))
    }
  }
]
