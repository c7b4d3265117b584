// The player has to be able to fail, or no scenario proves anything.
import {expect, test} from '@jest/globals'
import {fluxUpgrade} from '../../fixtures/upgrade.js'
import {embeddedBackend} from './embedded-backend.js'
import type {Script} from './scenario.js'
import {SCENARIO_TIMEOUT_MS, verify} from './verify.js'

type Upgrade = ReturnType<typeof fluxUpgrade>

test.concurrent.each<[string, (upgrade: Upgrade) => Omit<Script, 'given'>, RegExp]>([
  [
    'a run that ends before its deciding step',
    ({complete}) => ({
      steps: [{once: {logged: 'progressing'}, changes: complete()}],
      decidingStep: {once: {logged: 'rolled_out'}, changes: []},
      verdict: 'rolled_out'
    }),
    /too early|before the deciding step/
  ],
  [
    'a cue that never comes',
    () => ({inputs: {timeout: '2s'}, decidingStep: {once: {logged: 'unsaid'}, changes: []}, verdict: 'timeout'}),
    /ended before it logged unsaid/
  ],
  ['another verdict than the expected one', () => ({inputs: {timeout: '2s'}, verdict: 'rolled_out'}), /toMatchObject/]
])(
  'fails %s',
  async (_name, rest, complaint) => {
    const backend = await embeddedBackend({http1Only: true})
    const script = (names: object) => {
      const upgrade = fluxUpgrade(names)
      return {given: upgrade.before, ...rest(upgrade)}
    }
    await expect(verify({title: '', script}, backend).finally(backend.stop)).rejects.toThrow(complaint)
  },
  SCENARIO_TIMEOUT_MS
)
