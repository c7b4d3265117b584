import {describe, expect, test} from '@jest/globals'
import {documentOf, type FinalSnapshot} from '../../src/model/snapshot.js'
import type {WorkloadNode} from '../../src/model/tree.js'
import {renderOutputs} from '../../src/report/outputs.js'
import {renderComment, renderSummary} from '../../src/report/page/page.js'
import {deployer, document, PAGE, problem, workload} from '../fixtures/documents.js'
import {abortedRollout} from '../fixtures/documents-rollouts.js'
import {failure, fleet, success} from '../fixtures/documents-samples.js'

const times = <T>(length: number, make: (index: number) => T) => Array.from({length}, (_, index) => make(index))
const healthy = (length: number) =>
  times(length, index => workload({name: `healthy-${index}`, replicas: {wanted: 2, updated: 2, ready: 2}}))
const broken = (name: string, cause: string) =>
  workload({name, state: 'failed', message: 'it crashes', problems: [problem({message: cause})]})
const failed = (workloads: WorkloadNode[], installation = 'gazelle') =>
  document({
    installation,
    verdict: 'rollout_failed',
    reason: `${installation} failed`,
    deployments: [deployer({state: 'failed', children: workloads})]
  })

const oneFailure = [failed([...healthy(1000), broken('last', 'the-cause')])]
const largeFleet = times(50, index => failed([...healthy(100), broken('last', `cause-${index}.`)], `site-${index}`))
const sameCause = [failed(times(1000, index => broken(`w${index}`, 'the-cause')))]
const allDifferent = [failed(times(1000, index => broken(`w${index}`, `cause-${index} ${'漢'.repeat(400)}`)))]
const hugeText = `the-start ${'<'.repeat(1_100_000)} the-root`

const outputBytes = (documents: FinalSnapshot[]) => Object.values(renderOutputs(documents)).join('').length * 2

describe.each<[string, FinalSnapshot[], string[]]>([
  ['1,000 healthy workloads and one failure', oneFailure, ['the-cause']],
  ['50 installations that each fail differently', largeFleet, times(50, index => `cause-${index}.`)],
  ['1,000 workloads with one cause', sameCause, ['the-cause']],
  ['1,000 different causes', allDifferent, ['cause-0 ']],
  ['200 canaries', [failed(times(200, index => ({...abortedRollout, name: `r${index}`})))], ['error-rate']],
  ['a cause of over a megabyte', [failed([broken('api', hugeText)])], ['the-start', 'the-root']]
])('%s', (_name, documents, causes) => {
  const missing = (text: string) => causes.filter(cause => !text.includes(cause))

  test('fit a comment, which keeps the causes and says that it was cut', () => {
    const comment = renderComment(documents, PAGE)
    expect(Buffer.byteLength(comment)).toBeLessThanOrEqual(64_000)
    expect(missing(comment)).toEqual([])
    expect(comment).toContain(PAGE.runUrl)
    expect(comment).toContain("to fit GitHub's size limit")
    expect(comment.split('<details>').length).toBe(comment.split('</details>').length)
  })

  test('fit a summary, with the causes', () => {
    const summary = renderSummary(documents, PAGE)
    expect(Buffer.byteLength(summary)).toBeLessThan(1024 * 1024)
    expect(missing(summary)).toEqual([])
  })

  test('fit the outputs, with the causes', () => {
    expect(outputBytes(documents)).toBeLessThan(1_000_000)
    expect(missing(renderOutputs(documents).documents)).toEqual([])
  })
})

test('a comment counts the healthy rows that it leaves out, which the summary still has', () => {
  expect(renderComment(oneFailure, PAGE)).toContain('size limit: 1000 healthy rows.')
  expect(renderSummary(oneFailure, PAGE)).toContain('healthy-999')
})

test('the message of a failed row survives the row', () => {
  const rows = times(1000, index =>
    workload({name: `w${index}`, state: 'failed', message: index === 999 ? 'the-odd-one' : 'the usual'})
  )
  expect(renderComment([failed(rows)], PAGE)).toContain('the-odd-one<br><sub>Deployment shop/w999</sub>')
})

describe('the outputs', () => {
  test('are those of the worst installation, with all documents whole and in input order', () => {
    const outputs = renderOutputs(fleet)
    expect(outputs).toMatchObject({verdict: 'rollout_failed', reason: failure.reason})
    expect(JSON.parse(outputs.document)).toEqual(documentOf(fleet[3]))
    expect(JSON.parse(outputs.documents)).toEqual(fleet.map(documentOf))
  })

  test('are one line each', () => {
    expect(Object.values(renderOutputs([{...success, reason: 'a\nb'}])).join('')).not.toContain('\n')
  })

  test('lose healthy rows first, and say so inside', () => {
    const outputs = renderOutputs(largeFleet)
    const [first] = JSON.parse(outputs.documents)
    expect(first.deployments[0].workloads).toEqual(documentOf(largeFleet[0]).deployments[0].workloads.slice(-1))
    expect(first.warnings).toEqual([expect.stringMatching(/100 workloads.*`document-path`/)])
    expect(JSON.parse(outputs.document)).toEqual(documentOf(largeFleet[0]))
  })
})
