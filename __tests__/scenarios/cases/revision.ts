import {expect} from '@jest/globals'
import {application, gitSource, helmSource, edit, sync} from '../../fixtures/argo-cd.js'
import {COMMIT, LATER, OLD, short} from '../../fixtures/commits.js'
import {PREVIOUS, WANTED} from '../../fixtures/common.js'
import {deploy} from '../../fixtures/helm-controller.js'
import {
  apply,
  changeEvent,
  checkHealth,
  failRun,
  gitRepository,
  kustomization,
  releaseWithValues,
  startRun,
  type GitRepositoryOptions
} from '../../fixtures/kustomization.js'
import {after, ago, editSpec, Story} from '../../fixtures/story.js'
import {deploymentUpdate, fluxUpgrade} from '../../fixtures/upgrade.js'
import type {GitHubServer} from '../../lab/github.js'
import type {Names, Scenario, Script} from '../../lab/scenario/scenario.js'
import {deploymentIs, expectWarning, NO_FOLLOW, saying} from './parts.js'
import {argoUpgrade} from './argo-cd.js'

const MINUTE = 60_000

/** A wait for the commit, in a repository that is the scenario's own. `stable` stays at the commit before. */
function forCommit({name, namespace}: Names, inputs: Script['inputs'] = {}): Pick<Script, 'inputs' | 'onGitHub'> {
  return {
    // Scenarios share a cluster and their hashes, so another's source would be taken for a mirror.
    inputs: {version: '', charts: '', revision: COMMIT, namespaces: namespace, ...inputs},
    onGitHub(github) {
      github.repository = `example/${name}`
      github.addCommit(LATER, [github.addCommit(COMMIT, [OLD])])
      github.branches.set('main', LATER).set('HEAD', LATER).set('stable', OLD)
    }
  }
}

/** A Kustomization that has applied the commit before, with one Deployment. */
function fluxConfig(names: Names) {
  const {name, namespace} = names
  const url = `ssh://git@github.example.com:22/Example/${name}.git`
  const source = (fetched: string, more?: GitRepositoryOptions) => gitRepository({namespace, url, fetched, ...more})
  const story = new Story(kustomization(names))
  const web = deploymentUpdate(undefined, names)
  const objects = [web.next()]
  return {
    source,
    story,
    web,
    objects,
    before: [source(OLD), ...story.play(ago(60 * MINUTE, apply(OLD, objects))).slice(-1), ...web.before]
  }
}

export const REVISIONS: Scenario[] = [
  {
    title: 'reports a nested Kustomization that has no spec as not understood, and waits until it is dropped',
    script(names) {
      const {source, story, web, objects, before} = fluxConfig(names)
      const empty = kustomization({...names, name: 'empty'}, {spec: null})
      return {
        given: [...before, empty, source(COMMIT), ...web.done, ...story.play(apply(COMMIT, [...objects, empty]))],
        ...forCommit(names),
        decidingStep: {
          once: {logged: `Kustomization ${names.namespace}/empty is not understood`},
          changes: [source(LATER), ...story.play(apply(LATER, objects))]
        },
        verdict: 'rolled_out'
      }
    }
  },
  {
    title: 'has a GitRepository fetch, and follows a commit that contains the revision to its pods',
    script(names) {
      const {source, story, web, objects, before} = fluxConfig(names)
      const {inputs, onGitHub} = forCommit(names, {reconcile: 'true', revision: short(COMMIT)})
      let github: GitHubServer
      return {
        given: before,
        inputs,
        onGitHub: server => onGitHub?.((github = server)),
        steps: [
          {once: {reconciled: source(OLD)}, changes: [...story.play(apply(OLD, objects)), source(LATER)]},
          {
            once: {reconciled: story.current},
            changes: [...web.applied, ...story.play(apply(LATER, objects)), ...web.surging]
          }
        ],
        decidingStep: {once: {logged: `Deployment ${names.namespace}/`}, changes: web.done},
        verdict: 'rolled_out',
        check({document}) {
          expect(document).toMatchObject({revision: COMMIT, version: '', charts: [], warnings: []})
          expect(document.deployments).toMatchObject([
            {kind: 'Kustomization', chart: '', runningVersion: short(LATER), workloads: [{ready: true}]}
          ])
          // The commit before, the branch and the later commit, once each; then the commits between, for a revert.
          expect(github.requests.filter(({path}) => path.includes('/compare/'))).toHaveLength(4)
        }
      }
    }
  },
  {
    title: 'waits for a nested Kustomization and its HelmRelease, which a health check passed while it was stale',
    script(names) {
      const {source, story} = fluxConfig(names)
      const helm = fluxUpgrade(names)
      const root = kustomization({name: 'root', namespace: names.namespace})
      const applyRoot = (commit: string) => after(root, apply(commit, [root, story.current]))
      return {
        given: [source(COMMIT), applyRoot(COMMIT), ...story.play(apply(OLD, [helm.release])).slice(-1), ...helm.before],
        ...forCommit(names),
        steps: [
          {
            once: {logged: 'has not started'},
            changes: [
              ...helm.story.play(editSpec({values: {replicas: 2}})),
              ...story.play(apply(COMMIT, [helm.release]))
            ]
          }
        ],
        decidingStep: {once: {logged: 'HelmRelease'}, changes: helm.story.play(deploy(PREVIOUS))},
        verdict: 'rolled_out',
        check: ({document}) =>
          expect(document.deployments).toMatchObject([
            {name: 'root', workloads: []},
            {name: names.name, workloads: [{kind: 'HelmRelease'}, {kind: 'Deployment'}]}
          ])
      }
    }
  },
  {
    title: 'waits for a HelmRelease to read the values that the commit changed, and asks it to',
    script(names) {
      const {source, story} = fluxConfig(names)
      const {release, others} = releaseWithValues(names)
      const root = after(story.current, apply(COMMIT, [release]))
      const changed = changeEvent(root, `ConfigMap/${names.namespace}/values configured`)
      return {
        given: [source(COMMIT), root, release, ...others, changed],
        ...forCommit(names, {reconcile: 'true'}),
        steps: [{once: {logged: 'has not read the changed ConfigMap'}, changes: []}],
        decidingStep: {once: {reconciled: release}, changes: new Story(release).play(deploy(PREVIOUS))},
        verdict: 'rolled_out'
      }
    }
  },
  {
    title: 'leaves out a source on a branch without the commit, but waits for one that is merely behind',
    script(names) {
      const {source, story, objects, before} = fluxConfig(names)
      const beside = (name: string, commit: string, branch: string) => {
        const repository = source(commit, {name, ref: {branch}})
        return [repository, after(kustomization({name, namespace: names.namespace, source: repository}), apply(commit))]
      }
      return {
        given: [...before, ...beside('quick', COMMIT, 'main'), ...beside('stable', OLD, 'stable')],
        ...forCommit(names, NO_FOLLOW),
        decidingStep: {once: {logged: 'still holds'}, changes: [source(COMMIT), ...story.play(apply(COMMIT, objects))]},
        verdict: 'rolled_out',
        check: result => expectWarning(result, /stable is left out: follows branch stable, which does not contain/)
      }
    }
  },
  {
    title: 'is not applicable when the only source is pinned to another commit',
    script(names) {
      const {source, before} = fluxConfig(names)
      return {
        given: [source(OLD, {ref: {commit: OLD}}), ...before.slice(1)],
        ...forCommit(names, NO_FOLLOW),
        verdict: 'not_applicable',
        check: deploymentIs({state: 'not_following', follows: `commit ${OLD}`})
      }
    }
  },
  {
    title: 'fails at the third failed health check, counting from the history',
    script(names) {
      const {source, story, objects, before} = fluxConfig(names)
      const unhealthy = (minutes: number) =>
        story.play(
          ago(
            minutes * MINUTE,
            startRun(COMMIT),
            checkHealth(objects),
            failRun('HealthCheckFailed', 'timeout waiting for Certificate')
          )
        )
      return {
        given: [...before, source(COMMIT, {fetchedAt: Date.now() - 10 * MINUTE}), ...unhealthy(9), ...unhealthy(5)],
        ...forCommit(names),
        decidingStep: {once: {logged: 'has not given up'}, changes: unhealthy(0)},
        verdict: 'rollout_failed',
        check: deploymentIs({state: 'failed', message: saying(/3 failures in a row.*Certificate/)})
      }
    }
  },
  {
    title: "passes with a warning when a later commit's build fails",
    script(names) {
      const {source, story, objects, before} = fluxConfig(names)
      return {
        given: [
          ...before,
          source(LATER),
          ...story.play(apply(COMMIT, objects), startRun(LATER), failRun('BuildFailed'))
        ],
        ...forCommit(names, {'fail-fast': 'true'}),
        verdict: 'rolled_out',
        check: result => expectWarning(result, new RegExp(`${short(LATER)} failed`))
      }
    }
  },
  {
    title: 'follows a commit through an app of apps to the chart that it bumps',
    script(names) {
      const {name, namespace} = names
      const {story, web, resources, before} = argoUpgrade(names, helmSource(PREVIOUS, name), PREVIOUS)
      const source = gitSource('HEAD', 'apps', `git@github.example.com:example/${name}.git`)
      const root = new Story(application(source, {name: 'root', namespace}))
      const syncRoot = (commit: string) => root.play(sync(commit, [story.current], {tool: 'Directory'}))
      return {
        given: [...before, ...syncRoot(OLD)],
        ...forCommit(names),
        steps: [
          {
            once: {logged: 'still sees'},
            changes: [...story.play(edit({spec: {source: {targetRevision: WANTED}}})), ...syncRoot(COMMIT)]
          }
        ],
        decidingStep: {
          once: {logged: 'has not compared'},
          changes: [...web.done, ...story.play(sync(WANTED, resources))]
        },
        verdict: 'rolled_out',
        check: deploymentIs({
          name: 'root',
          workloads: [{kind: 'Application', note: `runs ${WANTED}`}, {kind: 'Deployment'}]
        })
      }
    }
  }
]
