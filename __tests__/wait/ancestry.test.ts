import {expect, test} from '@jest/globals'
import {Ancestry} from '../../src/wait/ancestry.js'
import {OLD} from '../fixtures/commits.js'
import {VirtualClock} from '../lab/virtual-clock.js'

test('a branch is asked about until it contains the revision, and a commit only once', async () => {
  const clock = new VirtualClock()
  const over = new AbortController()
  const asked: string[] = []
  let merged = false
  const ask = async (ref: string) => {
    asked.push(ref)
    return ref === 'stable' && merged
  }
  const {contains} = new Ancestry(ask, clock, over.signal, () => {})
  for (const ref of ['stable', OLD]) expect(() => contains(ref)).toThrow('no answer yet')

  await clock.advance(1000)
  expect([contains('stable'), contains(OLD)]).toEqual([false, false])
  merged = true
  await clock.advance(600_000)
  expect([contains('stable'), contains(OLD)]).toEqual([true, false])
  expect(asked).toEqual(['stable', OLD, 'stable'])
  over.abort()
})
