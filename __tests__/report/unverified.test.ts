import {expect, test} from '@jest/globals'
import {documentOf, type FinalSnapshot, type Snapshot} from '../../src/model/snapshot.js'
import {worstOf} from '../../src/model/verdict.js'
import {headline} from '../../src/report/headline.js'
import {endingEntries} from '../../src/report/log-ending.js'
import {renderOutputs} from '../../src/report/outputs.js'
import {renderComment} from '../../src/report/page/page.js'
import {document, PAGE, pending} from '../fixtures/documents.js'

const refused = document({verdict: 'unverified', reason: 'nobody saw the pods. Set `remote-clusters`.'})
const allowed = {...refused, allowed: true}
const titleOf = (...snapshots: Snapshot[]) => renderComment(snapshots, PAGE).split('\n')[0]

test.each([
  ['refused', refused, 3, 'Unverified', 'error'],
  ['allowed', allowed, 0, 'Passed unverified', 'warning']
])('unverified, %s', (_title, snapshot, exitCode, label, level) => {
  expect(documentOf(snapshot)).toMatchObject({verdict: 'unverified', exitCode})
  expect(headline(snapshot)).toBe(`${label}: nobody saw the pods. Set remote-clusters.`)
  expect(titleOf(snapshot)).toBe(`### ⚠️ ${label}: shop 1.2.0 on gazelle`)
  expect(endingEntries([snapshot], PAGE.now)[0]).toMatchObject({type: level, text: expect.stringContaining(label)})
})

test('no other verdict can be allowed', () => {
  expect(documentOf(document({verdict: 'timeout', allowed: true})).exitCode).toBe(2)
})

test('a long headline keeps what was not seen', () => {
  expect(headline({...refused, reason: `${'x'.repeat(119)} pods. ${'y'.repeat(99)}`})).toMatch(/x pods\. y…$/)
})

test.each<[string, Snapshot, Snapshot]>([
  ['an allowed unverified than a rollout', allowed, document()],
  ['an allowed unverified than a pause', allowed, document({verdict: 'paused'})],
  ['a wait than an allowed unverified', pending(), allowed],
  ['a refused unverified than a wait', refused, pending()],
  ['a refused unverified than an allowed one', refused, allowed],
  ['a rollout with a caveat than one without', document({caveats: ['no pod runs']}), document()]
])('in a fleet, worse is %s', (_title, worse, better) => {
  expect(worstOf([worse, better])).toBe(worse)
  expect(worstOf([better, worse])).toBe(worse)
})

test('a fleet that passed unverified says where', () => {
  const fleet: FinalSnapshot[] = [document({installation: 'eu'}), {...allowed, installation: 'us'}]
  expect(titleOf(...fleet)).toBe('### ⚠️ Passed unverified: shop 1.2.0 on 1 of 2 installations')
  expect(JSON.parse(renderOutputs(fleet).document)).toMatchObject({installation: 'us', exitCode: 0})
})
