// `revision`: commits that reach their deployer inside another artifact.
import {ran, type LiveScenario} from '../../lab/live/scenario.js'
import type {Stage} from '../../lab/live/stage.js'
import type {Manifest} from '../../lab/manifest.js'
import {app, bootstrap, merge} from './commits.js'
import {isReady, kustomization, KUSTOMIZE, ociRepository} from './flux.js'

const WITH_WATCHER = [...KUSTOMIZE, 'source-watcher']
// Without it, a wait that finds no deployer would go on for five minutes.
const PATIENT_ENOUGH = {'follow-timeout': '40s'}

/** Splits the app's folder off the repository, and deploys that. */
function generated(s: Stage): Manifest[] {
  const spec = {
    sources: [{alias: 'repo', kind: 'GitRepository', name: s.name}],
    artifacts: [{name: 'app', originRevision: '@repo', copy: [{from: '@repo/app/**', to: '@artifact/'}]}]
  }
  return [
    s.object(s.apiVersionOf('ArtifactGenerator'), 'ArtifactGenerator', {spec}),
    kustomization(s, './', {sourceRef: {kind: 'ExternalArtifact', name: 'app'}}, 'app')
  ]
}

export const ARTIFACTS: LiveScenario[] = [
  {
    id: 'artifact/oci',
    title: 'a workflow pushes each commit as an OCI artifact, with --source and --revision',
    needs: KUSTOMIZE,
    verdict: 'rolled_out',
    async play(s) {
      await s.publish.commit('Deploy the app', app(s, '1.1.0'))
      await s.publish.artifact()
      const sourceRef = {kind: 'OCIRepository', name: s.name}
      await s.create(ociRepository(s, {ref: {tag: 'latest'}}), kustomization(s, 'app', {sourceRef, wait: true}))
      await s.seen('Kustomization', isReady)
      await merge(s, 'Bump the image', app(s, '1.2.0'), PATIENT_ENOUGH)
      await s.publish.artifact()
      return ran(s.facts.serving('1.2.0'))
    }
  },
  {
    id: 'artifact/generator',
    title: 'the only reader of the commit has an ExternalArtifact',
    needs: WITH_WATCHER,
    verdict: 'rolled_out',
    async play(s) {
      const [generator, reader] = generated(s)
      await s.create(generator)
      await bootstrap(s, app(s, '1.1.0'), [reader])
      await merge(s, 'Bump the image', app(s, '1.2.0'), PATIENT_ENOUGH)
      return ran(s.facts.serving('1.2.0'))
    }
  },
  {
    id: 'artifact/generator-nested',
    title: 'a Kustomization from Git applies the generator and its reader',
    needs: WITH_WATCHER,
    verdict: 'rolled_out',
    async play(s) {
      await bootstrap(s, {...app(s, '1.1.0'), 'cluster/app.yaml': generated(s)}, [kustomization(s, 'cluster')])
      await merge(s, 'Bump the image', app(s, '1.2.0'))
      return ran(s.facts.serving('1.2.0'))
    }
  }
]
