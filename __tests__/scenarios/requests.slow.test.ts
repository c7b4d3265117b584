// What a run asks of the cluster, which only the embedded API server records.
import {expect} from '@jest/globals'
import {PREVIOUS, WANTED} from '../fixtures/common.js'
import {deploy} from '../fixtures/helm-controller.js'
import {fluxUpgrade} from '../fixtures/upgrade.js'
import {embeddedBackend} from '../lab/scenario/embedded-backend.js'
import {customKindsOf, type Scenario} from '../lab/scenario/scenario.js'
import {testRun, verify} from '../lab/scenario/verify.js'

async function requestsOf(scenario: Omit<Scenario, 'title'>) {
  const backend = await embeddedBackend({crds: customKindsOf(scenario)})
  await verify({title: '', ...scenario}, backend).finally(backend.stop)
  return backend.cluster.api.requests
}

testRun('asks a cluster with Flux alone for no Application and, for a chart, for no Kustomization', async () => {
  const requests = await requestsOf({
    alone: 'Flux',
    script(names) {
      const {before, complete} = fluxUpgrade(names)
      return {given: [...before, ...complete()], verdict: 'rolled_out'}
    }
  })
  expect(requests.filter(({path}) => /argoproj|kustomize/.test(path))).toEqual([])
})

testRun('reconcile asks each object once, however often it is found behind', async () => {
  const requests = await requestsOf({
    script(names) {
      const {release, story, web, source, before} = fluxUpgrade(names)
      const failing = (message: string) => source(PREVIOUS, {failure: {reason: 'OCIArtifactPullFailed', message}})
      return {
        given: before,
        inputs: {reconcile: 'true'},
        steps: [
          {once: {reconciled: source()}, changes: [failing('first refusal')]},
          {once: {logged: 'first refusal'}, changes: [source(PREVIOUS), failing('second refusal')]},
          {once: {logged: 'second refusal'}, changes: [source()]},
          {once: {reconciled: release}, changes: [story.current, ...web.applied, ...web.done]}
        ],
        decidingStep: {changes: story.play(deploy(WANTED))},
        verdict: 'rolled_out'
      }
    }
  })
  const patched = requests.filter(({verb}) => verb === 'patch').map(({plural}) => plural)
  expect(patched).toEqual(['ocirepositories', 'helmreleases'])
})
