import {readFileSync} from 'node:fs'
import {load} from 'js-yaml'
import {INPUTS} from '../../src/inputs/catalogue.js'
import {parseRequest} from '../../src/inputs/request.js'
import {parse, workflowRun} from './given.js'

const action = load(readFileSync(new URL('../../action.yml', import.meta.url), 'utf8')) as any

test('action.yml has the same inputs, in the same order and with the same defaults', () => {
  const declared = Object.entries<any>(action.inputs).map(([name, input]) => [name, input.default ?? ''])
  const known = INPUTS.map(({name, default: value}) => [name, name === 'github-token' ? '${{ github.token }}' : value])
  expect(declared).toEqual(known)
})

test('no description holds an expression, which the runner would evaluate', () => {
  const entries = Object.values<any>({...action.inputs, ...action.outputs})
  expect(entries.filter(entry => entry.description.includes('${{'))).toEqual([])
})

test('every input is read', () => {
  const read = new Set<string>()
  parseRequest(name => (read.add(name), ''), {run: workflowRun(), workspace: '', workloadKinds: []})
  expect([...read].sort()).toEqual(INPUTS.map(input => input.name).sort())
})

test('an empty input means its default', () => {
  expect(parse({})).toEqual(parse(Object.fromEntries(INPUTS.map(input => [input.name, input.default]))))
})
