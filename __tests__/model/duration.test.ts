import {expect, test} from '@jest/globals'
import {parseGoDuration} from '../../src/model/duration.js'

test.each([
  ['0', 0],
  ['30s', 30_000],
  ['1h30m', 5_400_000],
  ['1.5m', 90_000],
  ['1m500ms', 60_500],
  ['', undefined],
  ['30', undefined],
  ['1d', undefined],
  ['1min', undefined],
  ['1constructor', undefined],
  ['-5s', undefined],
  ['5s ', undefined]
])('reads "%s" as %s', (text, ms) => expect(parseGoDuration(text)).toBe(ms))
