import {expect, test} from '@jest/globals'
import {retryAfterMs} from '../../src/model/retry-after.js'

const NOW = Date.parse('2026-01-01T00:00:00Z')
const IN_NINE_SECONDS = 'Thu, 01 Jan 2026 00:00:09 GMT'

test.each([
  ['seconds', {'retry-after': '7'}, 7_000],
  ['no pause', {'retry-after': '0'}, 0],
  ['a fraction', {'retry-after': '0.5'}, 500],
  ['a date', {'retry-after': IN_NINE_SECONDS}, 9_000],
  [
    'a date from a server whose clock is behind',
    {'retry-after': IN_NINE_SECONDS, date: 'Wed, 31 Dec 2025 23:59:00 GMT'},
    69_000
  ],
  ['a date that has passed', {'retry-after': 'Wed, 31 Dec 2025 23:59:00 GMT'}, 0],
  ['no header', {}, undefined],
  ['an empty header', {'retry-after': ''}, undefined],
  ['a word', {'retry-after': 'soon'}, undefined],
  ['a negative number', {'retry-after': '-5'}, undefined]
])('Retry-After with %s', (_name, headers, ms) => expect(retryAfterMs(headers, NOW)).toBe(ms))
