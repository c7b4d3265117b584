import {describe, expect, test} from '@jest/globals'
import {PREVIOUS, WANTED} from '../fixtures/common.js'
import {canary, primary, target} from '../fixtures/flagger.js'
import {attempt, deploy, succeed} from '../fixtures/helm-controller.js'
import {editSpec} from '../fixtures/story.js'
import {fluxUpgrade} from '../fixtures/upgrade.js'
import {mergePatch} from '../lab/manifest.js'
import {MINUTE, Waiting} from './waiting.js'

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
