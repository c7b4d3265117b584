import {describe, expect, test} from '@jest/globals'
import fc from 'fast-check'
import type {FinalSnapshot} from '../../src/model/snapshot.js'
import {oneLine} from '../../src/model/text.js'
import {headline} from '../../src/report/headline.js'
import {Narrator} from '../../src/report/log.js'
import {bullets, folded, prose, table} from '../../src/report/page/markdown.js'
import {renderSummary} from '../../src/report/page/page.js'
import {renderTable} from '../../src/report/terminal.js'
import {logText} from '../../src/report/text.js'
import {after, PAGE, RUN_URL} from '../fixtures/documents.js'
import {canary, failure, success, waiting} from '../fixtures/documents-samples.js'
import {hostileText, hostileTexts, poisoned} from './hostile.js'
import {all, descendants, parsePage, textOf, type Node} from './read-page.js'

const runs = (numRuns: number) => ({seed: 20250304, numRuns: numRuns * Number(process.env.FUZZ_FACTOR ?? 1)})

const OUR_TAGS = '#text h3 h4 p em ul li br b sub code pre table thead tbody tr th td details summary a'.split(' ')
// What GitHub turns into a mention, a reference, a link, an emoji or maths in text outside code.
const LIVE = /@|#\d|\bgh-\d|:\/\/|www\.\w|:tada:|\$/i

function expectInert(markdown: string, page: Node) {
  expect(markdown).not.toContain('<!--')
  expect(descendants(page).filter(({nodeName}) => !OUR_TAGS.includes(nodeName))).toEqual([])
  expect(all(page, '#text', 'code').filter(({value}) => LIVE.test(value ?? ''))).toEqual([])
}

function expectSafeLine(text: string) {
  expect(text.trimStart().startsWith('::')).toBe(false)
  expect(text).not.toContain('##[')
  expect(text).not.toMatch(/[\p{Cc}\p{Cf}\p{Cs}\u2028\u2029]/u)
}

describe('text from a cluster', () => {
  const places: [string, (text: string) => string, string, string[]][] = [
    ['a paragraph', text => prose(text), 'p', ['p']],
    ['a list', text => bullets([prose(text)]), 'li', ['ul', 'li']],
    [
      'a table',
      text => table(['a', 'b'], [[prose(text), 'z']]),
      'td',
      'table thead tr th th tbody tr td td'.split(' ')
    ],
    ["a fold's caption", text => folded(text, 'z'), 'summary', ['details', 'summary', 'p']]
  ]

  test.each(places)('stays the same text, and only text, in %s', (_place, render, holder, structure) => {
    const ticksAside = (text: string) => text.replace(/[`\s]/g, '')
    // Parsers replace the code points that Unicode reserves as no characters.
    const texts = hostileText.filter(text => oneLine(text) !== '' && !/\p{Noncharacter_Code_Point}/u.test(text))
    const property = fc.property(texts, text => {
      const markdown = render(text)
      const page = parsePage(markdown)
      expectInert(markdown, page)
      const names = descendants(page).map(({nodeName}) => nodeName)
      expect(names.filter(name => name !== '#text' && name !== 'code')).toEqual(structure)
      expect(ticksAside(textOf(all(page, holder)[0]!))).toBe(ticksAside(oneLine(text)))
    })
    fc.assert(property, runs(200))
  })

  test.each<[string, FinalSnapshot[]]>([
    ['a canary', [canary]],
    ['a fleet', [failure, success]]
  ])('adds nothing to the page of %s, whichever field it is in', (_name, documents) => {
    const property = fc.property(hostileTexts, texts => {
      const markdown = renderSummary(poisoned(documents, texts), {...PAGE, name: texts[0]!})
      const page = parsePage(markdown)
      expectInert(markdown, page)
      expect(all(page, 'a').map(({attrs}) => attrs)).toEqual([[{name: 'href', value: RUN_URL}]])
      expect(all(page, 'a', 'details')).toHaveLength(1)
      expect(all(page, 'h3')).toHaveLength(1)
      expect(all(page, 'tr')).toHaveLength(markdown.match(/^\| (?!:--)/gm)!.length)
      expect(all(page, 'pre').length).toBeLessThan(2)
    })
    fc.assert(property, runs(15))
  })

  test('issues no workflow command and steers no terminal', () => {
    fc.assert(
      fc.property(hostileText, text => expectSafeLine(logText(text))),
      runs(1000)
    )
  })

  test('is safe in every entry of the log, every line of the table and the status', () => {
    const property = fc.property(hostileTexts, texts => {
      const narrator = new Narrator()
      const ended = poisoned([canary, failure], texts)
      const entries = [
        ...narrator.changes(poisoned([waiting, waiting], texts), after(1)),
        ...narrator.heartbeat(after(100)),
        ...narrator.ending(ended, after(200))
      ]
      for (const entry of entries) if (entry.type !== 'endGroup') expectSafeLine(entry.text)
      renderTable(ended, {now: after(200), columns: 100, rows: 40, colour: false}).forEach(expectSafeLine)
      expect(headline(ended[0]!)).toMatch(/^[^\p{Cc}\p{Cf}\p{Cs}\u{10000}-\u{10ffff}]{1,140}$/u)
    })
    fc.assert(property, runs(30))
  })
})

test.each([
  ['  ::add-mask::x', '  : :add-mask::x'],
  ['\u200b::error::x', ': :error::x'],
  ['a\r\n::error::x', 'a ::error::x'],
  ['a #\u200b#[error]x', 'a ## [error]x'],
  ['\u001b[31mpanic\u001b[0m', 'panic'],
  ['    at std::vector', '    at std::vector']
])('logText(%j) is %j', (text, safe) => expect(logText(text)).toBe(safe))

test.each([
  ['run `kubectl get pods -n <ns>`.', ['kubectl get pods -n <ns>']],
  ['image "app@sha256:ab", by @octocat', ['app@sha256:ab', '@octocat']],
  ['a lone ` at 14:03:20', []]
])('in %j the code is %j', (text, code) => {
  expect(all(parsePage(prose(text)), 'code').map(node => textOf(node))).toEqual(code)
})
