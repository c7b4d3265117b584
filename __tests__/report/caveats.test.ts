import {expect, test} from '@jest/globals'
import type {FinalSnapshot} from '../../src/model/snapshot.js'
import {headline} from '../../src/report/headline.js'
import {endingEntries} from '../../src/report/log-ending.js'
import {renderComment, renderSummary} from '../../src/report/page/page.js'
import {renderTable} from '../../src/report/terminal.js'
import {document, PAGE} from '../fixtures/documents.js'

const ALL = ['1 of 2 deployments', 'as part of 1.3.0', "on the word of Helm's wait", 'no pod runs']

function titlesOf(...fleet: FinalSnapshot[]): string[] {
  const [logged] = endingEntries(fleet, PAGE.now)
  const pages = [renderComment(fleet, PAGE), renderSummary(fleet, PAGE)].map(page => page.split('\n')[0])
  return [...pages, 'text' in logged ? logged.text : '']
}

test.each<Partial<FinalSnapshot>>([
  {verdict: 'rolled_out'},
  {verdict: 'paused'},
  {verdict: 'unverified', allowed: true}
])('$verdict is never announced without its caveats', ending => {
  const snapshot = document({...ending, caveats: ALL, reason: 'why '.repeat(200)})
  const [terminal] = renderTable([snapshot], {now: PAGE.now, columns: 200, rows: 10, colour: false})
  for (const text of [...titlesOf(snapshot), headline(snapshot), terminal]) expect(text).toContain(ALL.join('; '))
  expect(headline(snapshot).length).toBeLessThanOrEqual(140)
})

test.each<Partial<FinalSnapshot>>([{verdict: 'rolled_out'}, {verdict: 'unverified', allowed: true}])(
  'each caveat of $verdict outlasts long versions in a commit status',
  ending => {
    const long = (version: string) => `${version}-${'abcdef'.repeat(20)}`
    const caveats = [
      '29 of 30 deployments',
      `as part of ${long('1.3.0')}, ${long('1.4.0')} and 2 more`,
      "on the word of Helm's wait and Argo CD's Healthy and Flux's health checks",
      'no pod runs'
    ]
    const text = headline(document({...ending, version: long('1.2.0'), caveats, reason: 'why'}))
    expect(text.length).toBeLessThanOrEqual(140)
    expect(text).toMatch(/\(29 of 30 deployments; as part of 1.*; on the word of.*; no pod runs\)/)
  }
)

test('a fleet says where each caveat holds, unless that is everywhere', () => {
  const fleet = [
    document({installation: 'eu', caveats: ['as part of 1.3.0']}),
    document({installation: 'us', caveats: ['1 of 2 deployments', 'as part of 1.3.0', 'no pod runs']})
  ]
  for (const text of [...titlesOf(...fleet), headline(fleet[1], fleet)]) {
    expect(text).toContain('(as part of 1.3.0; us: 1 of 2 deployments, no pod runs)')
  }
})

test('a fleet with many caveats says that there are more', () => {
  const fleet = [2, 3, 4, 5, 6, 7, 8].map(all => document({installation: `c${all}`, caveats: [`1 of ${all}`]}))
  expect(titlesOf(...fleet)[0]).toContain('(c2: 1 of 2; c3: 1 of 3; c4: 1 of 4; more on other installations)')
})

test("beside a failure, a caveat is in its installation's row and not in the title", () => {
  const fleet = [document({installation: 'eu', caveats: ['no pod runs']}), document({verdict: 'timeout'})]
  expect(titlesOf(...fleet)[0]).not.toContain('no pod runs')
  expect(renderComment(fleet, PAGE)).toMatch(/<b>eu<\/b>.*Rolled out \(no pod runs\)/)
})
