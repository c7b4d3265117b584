import {stripVTControlCharacters} from 'node:util'
import {expect, test} from '@jest/globals'
import {renderTable} from '../../src/report/terminal.js'
import {after, pending} from '../fixtures/documents.js'
import {failure, fleet, waiting} from '../fixtures/documents-samples.js'

const screen = {now: after(200), columns: 120, rows: 40, colour: false}

test('lines up objects, pods and messages, with a canary beneath its Rollout', () => {
  expect(renderTable([waiting], {...screen, columns: 90})).toEqual([
    '• Rolling out: shop 1.2.0 on gazelle (3m20s)',
    '  • HelmRelease flux-system/shop  1.2.0           waiting for Rollout shop/api',
    '    • Rollout shop/api            ▰▰▱▱▱▱▱▱▱▱ 1/5  step 2 of 4: pause 2m',
    '      • step 2 of 4; paused until 14:04:05 UTC, 45s left (CanaryPauseStep); 20% canary, 8…',
    '    ✓ Deployment shop/web         ▰▰▰▰▰▰▰▰▰▰ 6/6  rolled out'
  ])
})

test.each([0, 1, 2, 7, 24].flatMap(rows => [0, 1, 20, 80].map(columns => [rows, columns])))(
  'stays within %d rows and %d columns',
  (rows, columns) => {
    const lines = renderTable(fleet, {...screen, rows, columns})
    expect(lines).toHaveLength(rows)
    expect(lines.filter(line => line.length > columns)).toEqual([])
  }
)

test('counts wide characters twice', () => {
  const [line] = renderTable([pending({reason: '漢'.repeat(40)})], {...screen, columns: 57})
  expect(line).toBe(`• Rolling out: shop 1.2.0 on gazelle (3m20s): ${'漢'.repeat(5)}…`)
})

test('a short screen loses healthy rows first, and says how many', () => {
  const text = renderTable(fleet, {...screen, rows: 15}).join('\n')
  expect(text.match(/ImagePullBackOff/g)).toHaveLength(2)
  expect(text).toContain('on ibis')
  expect(text).not.toContain('shop/web')
  expect(text).toMatch(/… 20 more lines$/)
})

test('colour changes nothing else', () => {
  const coloured = renderTable([failure], {...screen, colour: true})
  expect(coloured[0]).toContain('\u001b[31m✗')
  expect(coloured.map(stripVTControlCharacters)).toEqual(renderTable([failure], screen))
})
