import {expect, test} from '@jest/globals'
import {COMMIT} from '../fixtures/commits.js'
import {fluxUpgrade} from '../fixtures/upgrade.js'
import {ARGO_CD_KINDS, fluxKinds} from '../lab/kinds.js'
import {embeddedBackend} from '../lab/scenario/embedded-backend.js'
import {play} from '../lab/scenario/play.js'
import {freshNames} from '../lab/scenario/scenario.js'
import {expectEnding, SCENARIO_TIMEOUT_MS, testOnEmbedded, verify} from '../lab/scenario/verify.js'
import {ARGO_CD_SCENARIOS, withArgoCdAlone} from './gitops-argo-cd.js'
import {REVISION_SCENARIOS} from './gitops-revision.js'

testOnEmbedded([...ARGO_CD_SCENARIOS, ...REVISION_SCENARIOS])

test.concurrent(
  withArgoCdAlone.title,
  async () => {
    const backend = await embeddedBackend({crds: ARGO_CD_KINDS})
    await verify(withArgoCdAlone, backend).finally(backend.stop)
  },
  SCENARIO_TIMEOUT_MS
)

test.concurrent(
  'asks a cluster with Flux alone for no Application and, for a chart, for no Kustomization',
  async () => {
    const backend = await embeddedBackend({crds: fluxKinds()})
    const script = (names: object) => {
      const {before, complete} = fluxUpgrade(names)
      return {given: [...before, ...complete()], verdict: 'rolled_out' as const}
    }
    await verify({title: '', script}, backend).finally(backend.stop)
    expect(backend.cluster.api.requests.filter(({path}) => /argoproj|kustomize/.test(path))).toEqual([])
  },
  SCENARIO_TIMEOUT_MS
)

test.concurrent(
  'refuses revision together with version before it asks the cluster anything',
  async () => {
    const backend = await embeddedBackend()
    const script = {given: [], inputs: {revision: COMMIT, charts: ''}, verdict: 'usage' as const}
    const {result} = await play(backend, freshNames(), script).finally(backend.stop)
    expectEnding(result, 'usage')
    expect(result.document.reason).toMatch(/revision.*cannot be given with version/)
    expect(backend.cluster.api.requests).toEqual([])
  },
  SCENARIO_TIMEOUT_MS
)
