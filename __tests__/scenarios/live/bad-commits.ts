// `revision`: commits that break something, and what a team does next.
import type {Files} from '../../lab/live/publisher.js'
import {failed, ran, type LiveScenario} from '../../lab/live/scenario.js'
import type {Stage} from '../../lab/live/stage.js'
import {app, bootstrap, merge} from './commits.js'
import {hasCondition, isReady, kustomization, KUSTOMIZE} from './flux.js'
import {configMap, CRASHING, SHORT_DEADLINE} from './manifests.js'

// Until someone sees that it is broken.
const NOTICING_SECONDS = 12
const HEALTH_CHECKS = {wait: true, timeout: '15s', retryInterval: '20s'}
const REVERTED = {verdict: 'rollout_failed', says: [/was (reverted|undone)/]} satisfies Partial<LiveScenario>

const unbuildable = (s: Stage): Files => ({
  ...app(s, '1.2.0'),
  'app/kustomization.yaml': {resources: ['deployment.yaml', 'ingress.yaml']}
})
const buildable = (s: Stage): Files => ({
  ...app(s, '1.1.0'),
  'app/kustomization.yaml': {resources: ['deployment.yaml']}
})

const buildFailed = (s: Stage) => s.seen('Kustomization', hasCondition('Ready', 'False', 'BuildFailed'))
const hasApplied = (s: Stage, commit: string) =>
  s.seen('Kustomization', object => isReady(object) && object.status.lastAppliedRevision.endsWith(commit))

/** Merges a commit whose pods crash, and returns it once they have. */
async function mergeCrash(s: Stage, spec: object = {}): Promise<string> {
  await bootstrap(s, app(s, '1.1.0'), [kustomization(s, 'app', spec)])
  const commit = await merge(s, 'Bump the image', app(s, '1.2.0', CRASHING))
  await s.facts.container('crashed', '1.2.0')
  await s.pause(NOTICING_SECONDS)
  return commit
}

async function breakBuild(s: Stage, undo: (commit: string) => Promise<string>) {
  await bootstrap(s, buildable(s), [kustomization(s, 'app')])
  const commit = await merge(s, 'Add an ingress', unbuildable(s))
  const truth = await failed(s.facts.neverServing('1.2.0'))
  await buildFailed(s)
  await s.pause(NOTICING_SECONDS)
  await hasApplied(s, await undo(commit))
  return truth
}

function revertedByGit(id: string, title: string, spec: object): LiveScenario {
  return {
    ...{id, title, needs: KUSTOMIZE, ...REVERTED},
    async play(s) {
      await hasApplied(s, await s.publish.revert(await mergeCrash(s, spec)))
      return failed(s.facts.container('crashed', '1.2.0'))
    }
  }
}

function revertedByHand(id: string, title: string, spec: object): LiveScenario {
  return {
    ...{id, title, needs: KUSTOMIZE, ...REVERTED},
    async play(s) {
      await mergeCrash(s, spec)
      const commit = await s.publish.commit('Go back to the last image', app(s, '1.1.0'))
      await hasApplied(s, commit)
      return failed(s.facts.container('crashed', '1.2.0'))
    }
  }
}

export const BAD_COMMITS: LiveScenario[] = [
  {
    id: 'commit/crash',
    title: "a commit's pods crash, and the Deployment gives up",
    needs: KUSTOMIZE,
    verdict: 'rollout_failed',
    says: [/CrashLoopBackOff/],
    async play(s) {
      await bootstrap(s, app(s, '1.1.0'), [kustomization(s, 'app')])
      await merge(s, 'Bump the image', app(s, '1.2.0', {...CRASHING, spec: SHORT_DEADLINE}))
      return failed(s.facts.container('crashed', '1.2.0'))
    }
  },
  {
    id: 'commit/failed-health-checks',
    title: "a commit's pods crash, and the health checks fail again and again",
    needs: KUSTOMIZE,
    verdict: 'rollout_failed',
    says: [/CrashLoopBackOff/],
    async play(s) {
      await mergeCrash(s, HEALTH_CHECKS)
      // The recording ends between two attempts. In one that never ends, a late start would see no failure.
      await s.pause(150)
      await s.seen('Kustomization', hasCondition('Ready', 'Unknown'))
      await s.seen('Kustomization', hasCondition('Ready', 'False'))
      return failed(s.facts.container('crashed', '1.2.0'))
    }
  },
  {
    id: 'commit/broken-build',
    title: 'a commit names a file that does not exist, so nothing is built',
    needs: KUSTOMIZE,
    verdict: 'rollout_failed',
    retriesForEver: true,
    says: [/ingress\.yaml/],
    async play(s) {
      await bootstrap(s, buildable(s), [kustomization(s, 'app', {retryInterval: '30s'})])
      await merge(s, 'Add an ingress', unbuildable(s))
      return failed(s.facts.neverServing('1.2.0'))
    }
  },
  {
    id: 'commit/broken-build-reverted',
    title: 'a commit breaks the build, and git revert takes it back',
    needs: KUSTOMIZE,
    ...REVERTED,
    play: s => breakBuild(s, commit => s.publish.revert(commit))
  },
  {
    id: 'commit/broken-build-undone',
    title: 'a commit breaks the build, and a commit by hand takes it back',
    needs: KUSTOMIZE,
    // No message names a revert and no rollout began: only the files tell it from a fix forward.
    ...REVERTED,
    play: s => breakBuild(s, () => s.publish.commit('Go back to what worked', buildable(s)))
  },
  revertedByGit('commit/crash-reverted', "a commit's pods crash, and git revert takes it back", {}),
  revertedByGit('commit/crash-reverted-checked', 'the same under health checks', HEALTH_CHECKS),
  revertedByHand('commit/crash-undone', "a commit's pods crash, and a commit by hand takes it back", {}),
  revertedByHand('commit/crash-undone-checked', 'the same by hand under health checks', HEALTH_CHECKS),
  {
    id: 'commit/fix-forward',
    title: "a commit's pods crash, and the next commit mends them",
    needs: KUSTOMIZE,
    verdict: 'rolled_out',
    async play(s) {
      await mergeCrash(s, HEALTH_CHECKS)
      await s.publish.commit('Fix the crash', app(s, '1.2.1'))
      return ran(s.facts.serving('1.2.1'))
    }
  },
  {
    id: 'commit/revert-awaited',
    title: 'the wait is for the revert itself',
    needs: KUSTOMIZE,
    verdict: 'rolled_out',
    async play(s) {
      await bootstrap(s, app(s, '1.1.0'), [kustomization(s, 'app')])
      const bump = await s.publish.commit('Bump the image', app(s, '1.2.0'))
      await s.facts.serving('1.2.0')
      await s.facts.container('stopped', '1.1.0', 2)
      await s.wait({revision: await s.publish.revert(bump)})
      return ran(s.facts.serving('1.1.0', {fromNow: true}))
    }
  },
  {
    id: 'commit/other-reverted',
    title: "someone else's commit is reverted while this one rolls out",
    needs: KUSTOMIZE,
    verdict: 'rolled_out',
    async play(s) {
      await bootstrap(s, app(s, '1.1.0'), [kustomization(s, 'app')])
      const other = await s.publish.commit('Add a setting', {
        'app/settings.yaml': configMap('settings', {colour: 'blue'})
      })
      await merge(s, 'Bump the image', app(s, '1.2.0', {run: 'serve 6'}))
      await s.facts.container('starting', '1.2.0')
      await s.publish.revert(other)
      return ran(s.facts.serving('1.2.0'))
    }
  }
]
