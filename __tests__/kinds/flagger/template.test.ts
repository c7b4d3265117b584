import {expect, test} from '@jest/globals'
import {firstDifference, withoutFlaggerMarks} from '../../../src/kinds/flagger/template.js'

const labels = values => ({metadata: {labels: values}})
const annotations = values => ({metadata: {annotations: values}})
const container = fields => ({spec: {containers: [{name: 'main', ...fields}]}})
const restarted = year => annotations({'kubectl.kubernetes.io/restartedAt': `${year}-01-01T00:00:00Z`})

const references = name => ({
  spec: {
    volumes: [{configMap: {name}}, {secret: {secretName: name}}, {projected: {sources: [{secret: {name}}]}}],
    initContainers: [{envFrom: [{configMapRef: {name}}, {secretRef: {name}}]}],
    containers: [{env: [{valueFrom: {configMapKeyRef: {name}}}, {valueFrom: {secretKeyRef: {name}}}]}]
  }
})

const selectors = app => ({
  spec: {
    topologySpreadConstraints: [{labelSelector: {matchLabels: {app}}}],
    affinity: {
      podAntiAffinity: {
        requiredDuringSchedulingIgnoredDuringExecution: [
          {labelSelector: {matchExpressions: [{key: 'app', values: [app]}]}}
        ]
      }
    }
  }
})

const differenceOf = (target, primary) => firstDifference(withoutFlaggerMarks(target), withoutFlaggerMarks(primary))

test.each([
  ['the selector label', labels({app: 'web'}), labels({app: 'web-primary'})],
  ['its id', {}, annotations({'flagger-id': '1'})],
  ["Flux's annotations", annotations({'kustomize.toolkit.fluxcd.io/checksum': '1'}), {}],
  ["Flux's labels", labels({'helm.toolkit.fluxcd.io/name': 'web'}), {}],
  ['names of ConfigMaps and Secrets', references('settings'), references('settings-primary')],
  ['names that are not tracked', references('settings'), references('settings')],
  ['affinity and spread', selectors('web'), selectors('web-primary')],
  ['the node selector that empties a DaemonSet', {spec: {nodeSelector: {'flagger.app/scale-to-zero': 'true'}}}, {}],
  ['a restart of the primary', {}, restarted(2030)],
  ['a later restart of the primary', restarted(2029), restarted(2030)]
])('sees no difference in %s', (_name, target, primary) => expect(differenceOf(target, primary)).toBe(''))

test.each([
  [container({env: [{value: 'new'}]}), container({env: [{value: 'old'}]}), 'spec.containers[0].env[0].value'],
  [container({image: 'web:1'}), container({image: 'web:1-primary'}), 'spec.containers[0].image'],
  [container({args: ['a']}), container({args: ['a', 'b']}), 'spec.containers[0].args[1]'],
  [container({resources: {limits: {cpu: '1'}}}), container({}), 'spec.containers[0].resources'],
  [annotations({checksum: '2'}), annotations({checksum: '1'}), 'metadata.annotations.checksum'],
  [{}, annotations({removed: 'yes'}), 'metadata.annotations.removed'],
  [labels({version: '2'}), labels({version: '1'}), 'metadata.labels.version'],
  [references('settings-2'), references('settings-primary'), 'spec.volumes[0].configMap.name'],
  [restarted(2030), restarted(2029), 'metadata.annotations.kubectl.kubernetes.io/restartedAt']
])('tells %j from %j', (target, primary, path) => expect(differenceOf(target, primary)).toBe(path))
