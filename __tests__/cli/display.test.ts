/* eslint-disable no-control-regex -- the tests read terminal sequences */
import {createDisplay} from '../../src/cli/display.js'
import {systemClock} from '../../src/model/clock.js'
import {failure, success, waiting} from '../fixtures/documents-samples.js'
import {after} from '../fixtures/documents.js'

const REDRAW = /\r\u001b\[(\d+)A\u001b\[J/
const COLOUR = /\u001b\[\d+m/

function terminal(env = {}, size = {}) {
  const pieces: string[] = []
  const screen = {isTTY: true, columns: 100, rows: 24, ...size, write: (text: string) => pieces.push(text)}
  const clock = Object.assign(Object.create(systemClock), {now: () => after(200)})
  /** What a person sees once every redraw has been carried out. */
  const seen = () =>
    pieces.reduce((shown: string[], piece) => {
      const erased = Number(REDRAW.exec(piece)?.[1] ?? 0)
      return [...shown.slice(0, shown.length - erased), ...piece.replace(REDRAW, '').split('\n').slice(0, -1)]
    }, [])
  return {display: createDisplay(screen, env, clock), pieces, seen}
}

test('the table is redrawn in place, under warnings that are said once', () => {
  const {display, seen} = terminal({NO_COLOR: '1'})
  display.update([waiting])
  display.update([{...waiting, warnings: ['mind the gap']}])
  display.end([{...success, warnings: ['mind the gap']}])
  expect(seen()[0]).toBe('warning: mind the gap')
  expect(seen()[1]).toMatch(/^✓ Rolled out/)
  expect(seen().slice(1).join('\n')).not.toMatch(/Rolling out|mind the gap/)
})

test('an unchanged table is not drawn again, and one that is drawn fits the screen', () => {
  const {display, pieces, seen} = terminal({}, {rows: 3})
  display.update([waiting])
  display.tick()
  expect(pieces).toHaveLength(1)
  expect(seen()).toHaveLength(2)
})

test('a failure is explained in full below the table', () => {
  const {display, seen} = terminal({}, {columns: 30})
  display.update([waiting])
  display.end([failure])
  expect(seen().find(line => line.startsWith('error: '))).toContain(failure.reason)
})

test.each([
  ['a terminal', {}, {}, true, true],
  ['NO_COLOR', {NO_COLOR: '1'}, {}, true, false],
  ['a pipe', {}, {isTTY: false}, false, false],
  ['a terminal of no size', {}, {columns: 0}, false, false],
  ['TERM=dumb', {TERM: 'dumb'}, {}, false, false],
  ['CI', {CI: 'true'}, {}, false, false]
])('with %s', (_name, env, size, redraws, colours) => {
  const {display, pieces} = terminal(env, size)
  display.update([waiting])
  display.end([success])
  expect([REDRAW, COLOUR].map(pattern => pattern.test(pieces.join('')))).toEqual([redraws, colours])
})
