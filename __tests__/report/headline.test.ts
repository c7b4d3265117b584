import {expect, test} from '@jest/globals'
import {headline} from '../../src/report/headline.js'
import {document, pending} from '../fixtures/documents.js'

test.each([
  [document(), 'Rolled out 1.2.0 in 2m14s'],
  [document({version: ''}), 'Rolled out in 2m14s'],
  [document({verdict: 'timeout', reason: 'raise `timeout`\n🚀'}), 'Timed out: raise timeout'],
  [document({verdict: 'cancelled', reason: 'cancelled while waiting'}), 'Cancelled while waiting'],
  [pending({phase: 'release'}), 'Awaiting the release'],
  [pending({reason: '1 of 3 pods ready'}), 'Rolling out: 1 of 3 pods ready']
])('headline %#', (snapshot, text) => expect(headline(snapshot)).toBe(text))

test('a long reason keeps its start and its root cause', () => {
  const text = headline(document({verdict: 'rollout_failed', reason: `upgrade: ${'x'.repeat(500)}: no such image`}))
  expect(text).toHaveLength(140)
  expect(text).toMatch(/^Rollout failed: upgrade: x+…x+: no such image$/)
})
