// `revision`: chains of sources in which the artifact does not name the commit.
import {held, ran, type LiveScenario} from '../../lab/live/scenario.js'
import type {Stage} from '../../lab/live/stage.js'
import {app, bootstrap, merge} from './commits.js'
import {kustomization, KUSTOMIZE} from './flux.js'

const WITH_WATCHER = [...KUSTOMIZE, 'source-watcher']

/** Deploys the app from a generated artifact that has no origin revision. */
async function generateWithoutOrigin(s: Stage): Promise<void> {
  const spec = {
    sources: [{alias: 'repo', kind: 'GitRepository', name: s.name}],
    artifacts: [{name: 'app', copy: [{from: '@repo/app/**', to: '@artifact/'}]}]
  }
  await s.create(s.object(s.apiVersionOf('ArtifactGenerator'), 'ArtifactGenerator', {spec}))
  const reader = kustomization(s, './', {sourceRef: {kind: 'ExternalArtifact', name: 'app'}}, 'app')
  await bootstrap(s, app(s, '1.1.0'), [reader])
}

export const CHAINS: LiveScenario[] = [
  {
    id: 'artifact/generator-no-origin',
    title: 'an ExternalArtifact names no commit, so only its generator tells',
    needs: WITH_WATCHER,
    verdict: 'rolled_out',
    async play(s) {
      await generateWithoutOrigin(s)
      await merge(s, 'Bump the image', app(s, '1.2.0'))
      return ran(s.facts.serving('1.2.0'))
    }
  },
  {
    id: 'artifact/generator-disabled',
    title: 'the only generator is disabled, so the commit never reaches its reader',
    needs: WITH_WATCHER,
    verdict: 'not_applicable',
    async play(s) {
      await generateWithoutOrigin(s)
      const annotations = {'source.extensions.fluxcd.io/reconcile': 'disabled'}
      await s.patch(s.object(s.apiVersionOf('ArtifactGenerator'), 'ArtifactGenerator', {}), {metadata: {annotations}})
      const neverServing = s.facts.neverServing('1.2.0')
      await merge(s, 'Bump the image', app(s, '1.2.0'), {'follow-timeout': '10s'})
      await s.pause(20)
      return held(neverServing)
    }
  }
]
