import {describe, expect, test} from '@jest/globals'
import {attribute, type Origin} from '../../src/judge/evaluate/attribution.js'
import {COMMIT, OLD} from '../fixtures/commits.js'
import {PREVIOUS, WANTED} from '../fixtures/common.js'
import {canary, primary, target} from '../fixtures/flagger.js'
import {attempt, deploy, succeed} from '../fixtures/helm-controller.js'
import {apply, checkHealth, gitRepository, kustomization, startRun} from '../fixtures/kustomization.js'
import {nestedRelease} from '../fixtures/nested.js'
import {after, editSpec} from '../fixtures/story.js'
import {fluxUpgrade} from '../fixtures/upgrade.js'
import {mergePatch, type Manifest} from '../lab/manifest.js'
import {waitingForCommit} from './revision.js'
import {MINUTE, Waiting} from './waiting.js'

describe('whose failure it is', () => {
  const since = Date.parse('2026-01-01T12:00:00Z')
  const [BEFORE, JUST_BEFORE, AFTER] = [-60_000, -1_000, 60_000].map(ms => new Date(since + ms).toISOString())
  const helm = {name: 'web', namespace: 'apps', version: WANTED}
  const labelled = (chart: string, annotations = {}) => ({
    metadata: {name: 'web', labels: {'helm.sh/chart': chart}, annotations}
  })
  const [reached, unreached] = [labelled('web-1.2.0_abc'), labelled('web-1.1.0')]
  const hook = labelled('web-1.2.0', {'helm.sh/hook': 'pre-upgrade'})

  // prettier-ignore
  test.each([
    ['of a workload, once applied', 'workload', unreached, AFTER, {live: 'desired'}, 'this release'],
    ['at an unknown time', 'workload', reached, undefined, {live: 'desired'}, 'this release'],
    ['within the slack of two clocks', 'workload', reached, JUST_BEFORE, {live: 'desired'}, 'this release'],
    ['from before the release', 'workload', reached, BEFORE, {live: 'desired'}, 'inherited'],
    ['of an old pod', 'pod', reached, BEFORE, {live: 'desired'}, 'inherited'],
    ['under a release that has no date', 'workload', reached, BEFORE, {live: 'desired', since: undefined}, 'this release'],
    ['in mid-upgrade, with the new label', 'workload', reached, AFTER, {live: 'applying'}, 'this release'],
    ['in mid-upgrade, with the old label', 'workload', unreached, AFTER, {live: 'applying'}, 'unknown'],
    ['in mid-apply, without Helm', 'workload', reached, AFTER, {live: 'applying', helm: undefined}, 'unknown'],
    ['of a hook', 'workload', hook, AFTER, {live: 'applying'}, 'unknown'],
    ['of a pod made in mid-upgrade', 'pod', unreached, AFTER, {live: 'applying'}, 'this release'],
    ['of a pod from before the upgrade', 'pod', unreached, BEFORE, {live: 'applying'}, 'unknown'],
    ['of a pod in an upgrade that has no date', 'pod', unreached, AFTER, {live: 'applying', since: undefined}, 'unknown'],
    ['before anything is applied', 'workload', reached, AFTER, {live: 'previous'}, 'another release'],
    ["after another version's failed attempt", 'pod', reached, AFTER, {live: 'mixed'}, 'another release']
  ] as const)('%s', (_title, of, workload, at, origin, whose) => {
    expect(attribute({of, workload, since: at}, {since, helm, ...origin})).toBe(whose)
  })

  test.each<[Partial<Origin>, string]>([
    [{}, 'this release'],
    [{later: {version: '1.2.1'}}, 'a later release'],
    [{awaitedParent: 'Kustomization apps/root'}, 'another release']
  ])('of a deployment with %j', (origin, whose) => {
    expect(attribute({of: 'deployment'}, {live: 'desired', ...origin})).toBe(whose)
  })
})

// The fixtures' interval, and the time allowed for a look.
const ONE_LOOK = 15_000

describe.each([
  ['a new version', [deploy(PREVIOUS), attempt(WANTED)]],
  ['new values', [deploy(WANTED), editSpec({values: {changed: true}}), attempt(WANTED)]]
])('a change to a ConfigMap alone, by %s and after a slow hook', (_title, moves) => {
  function duringHook(phase: string) {
    const {release: of, source, story} = fluxUpgrade({})
    const unversioned = {metadata: {labels: {'helm.sh/chart': null}}}
    const inPhase = (next: string) => mergePatch(canary(next, {of, configs: true}), unversioned)
    const wait = new Waiting([source(), ...story.play(...moves), target({of}, unversioned), primary(), inPhase(phase)])
    wait.see()
    return {wait, inPhase, helmIsDone: () => wait.see(...story.play(succeed()))}
  }

  test('gives Flagger a whole look once Helm is done', () => {
    const {wait, helmIsDone} = duringHook('Succeeded')
    wait.after(MINUTE)
    expect(helmIsDone().reason).toContain("waiting for Flagger's next look")
    expect(wait.after(ONE_LOOK).verdict).toBe('rolled_out')
  })

  test('does not take a run that ended during the hook for its own', () => {
    const {wait, inPhase, helmIsDone} = duringHook('Progressing')
    wait.see(inPhase('Succeeded'))
    expect(helmIsDone().verdict).toBe('pending')
  })
})

describe('a Canary that tracks a ConfigMap gets a whole look after the last deployer above it', () => {
  const canaryOf = (of?: Manifest) => [
    canary('Succeeded', {name: 'child', of, configs: true}),
    target({name: 'child', of}),
    primary({name: 'child'})
  ]

  function expectOneLookAfter(wait: Waiting, finish: Manifest[]) {
    wait.see()
    wait.after(MINUTE)
    expect(wait.see(...finish).reason).toContain("waiting for Flagger's next look")
    expect(wait.after(ONE_LOOK - 1).verdict).toBe('pending')
    expect(wait.after(1).verdict).toBe('rolled_out')
  }

  test('a HelmRelease two levels up', () => {
    const {release, source, story} = fluxUpgrade({})
    const middle = nestedRelease(release, {name: 'middle'})
    const child = nestedRelease(middle.release, {name: 'child'})
    const given = [source(), ...story.play(deploy(PREVIOUS), attempt(WANTED)), ...middle.deployed, ...child.deployed]
    expectOneLookAfter(new Waiting([...given, ...canaryOf(child.release)]), story.play(succeed()))
  })

  test('a Kustomization that holds its HelmRelease', () => {
    const {release, before} = fluxUpgrade({name: 'child'})
    const root = after(kustomization(), startRun(COMMIT), checkHealth([release]))
    const wait = waitingForCommit([gitRepository(), root, ...before, ...canaryOf(release)])
    expectOneLookAfter(wait, [after(root, apply(COMMIT, [release]))])
  })

  test('a Kustomization that is listed beside its own, and applies itself', () => {
    const child = after(kustomization({name: 'child'}), apply(COMMIT, canaryOf().slice(0, 2)))
    const middle = after(kustomization({name: 'middle'}), apply(COMMIT, [child]))
    const root = (commit: string) => after(kustomization(), apply(commit, [kustomization(), middle]))
    expectOneLookAfter(waitingForCommit([gitRepository(), root(OLD), middle, child, ...canaryOf()]), [root(COMMIT)])
  })

  test('but not after one that is only beside it', () => {
    const child = after(kustomization({name: 'child'}), apply(COMMIT, canaryOf().slice(0, 2)))
    const wait = waitingForCommit([gitRepository(), after(kustomization(), apply(OLD)), child, ...canaryOf()])
    wait.see()
    wait.after(MINUTE)
    expect(wait.see(after(kustomization(), apply(COMMIT))).verdict).toBe('rolled_out')
  })
})
