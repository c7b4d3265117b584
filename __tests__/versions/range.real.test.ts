import fc from 'fast-check'
import {spawnSync} from 'node:child_process'
import {mkdirSync, rmSync, writeFileSync} from 'node:fs'
import {join} from 'node:path'
import {checkRange} from '../../src/versions/range.js'
import {describeWithTools} from '../lab/describe-with-tools.js'
import {scratchFolder} from '../lab/paths.js'
import {tool} from '../lab/tools.js'

const SEED = Number(process.env.SEED ?? 1)
const TIMEOUT_MS = 240_000

type Pair = [range: string, version: string]

const pick = fc.constantFrom
const joined = (...parts: fc.Arbitrary<string>[]) => fc.tuple(...parts).map(each => each.join(''))
const several = (part: fc.Arbitrary<string>, minLength: number, maxLength: number, between: fc.Arbitrary<string>) =>
  fc.tuple(fc.array(part, {minLength, maxLength}), between).map(([parts, text]) => parts.join(text))

// Few distinct numbers, so that most pairs lie on a boundary.
const number = pick('0', '0', '0', '1', '1', '2', '01', '10')
const prefix = pick('', '', '', 'v')
const suffix = joined(pick('', '', '', '', '-0', '-rc.1', '-rc.10', '-rc', '-2', '-a-b'), pick('', '', '', '+b.01'))
const version = joined(prefix, fc.oneof(several(number, 3, 3, pick('.')), several(number, 1, 3, pick('.'))), suffix)
const part = fc.oneof({weight: 4, arbitrary: number}, pick('x', 'X', '*'))
const pattern = joined(prefix, several(part, 1, 3, pick('.')), suffix)
const operator = pick('', '=', '!=', '>', '<', '>=', '<=', '=>', '=<', '~', '~>', '^')
const term = joined(operator, pick('', '', ' '), pattern)
const span = joined(pattern, pick(' - '), pattern)
const alternative = fc.oneof(several(term, 1, 3, pick(' ', ', ', '  ')), span, joined(span, pick(' '), term))
const range = fc.oneof(term, several(alternative, 1, 2, pick(' || ')))
/** Often invalid, through where its spans stand. */
const jumble = several(fc.oneof(term, span), 2, 3, pick(' ', ',', ', ', ' , ', '||', ' ||', '|| '))

const stray = pick(...' ,|-+._xv0=<>!~^*V\t', '||', ' - ', ', ', ' ,', '-01', 'latest')
const damaged = (text: fc.Arbitrary<string>) =>
  fc.tuple(text, fc.nat(), fc.nat(1), fc.oneof(stray, pick(''))).map(([whole, place, removed, added]) => {
    const at = place % (whole.length + 1)
    return whole.slice(0, at) + added + whole.slice(at + removed)
  })

describeWithTools(['helm'], "ranges against Helm's semverCompare", () => {
  let folder: string
  beforeEach(() => void (folder = scratchFolder('ranges')))
  afterEach(() => rmSync(folder, {recursive: true}))

  const compare = ([range, version]: Pair) => `{{ semverCompare ${JSON.stringify(range)} ${JSON.stringify(version)} }}`
  const helm = (...args: string[]) =>
    spawnSync(tool('helm'), args, {cwd: folder, env: {HOME: folder}, encoding: 'utf8', maxBuffer: 2 ** 26})

  function writeChart(name: string, pairs: Pair[]): string {
    mkdirSync(join(folder, name, 'templates'), {recursive: true})
    writeFileSync(join(folder, name, 'Chart.yaml'), `apiVersion: v2\nname: ${name}\nversion: 1.0.0\n`)
    writeFileSync(join(folder, name, 'templates', 'out.yaml'), `# answers: [${pairs.map(compare).join(',')}]\n`)
    return name
  }

  function admittedByHelm(pairs: Pair[]): boolean[] {
    const {stdout, stderr} = helm('template', writeChart('all', pairs))
    expect(stderr).toBe('')
    return JSON.parse(/answers: (.*)/.exec(stdout)![1])
  }

  /** An error ends `helm template`, but `helm lint` goes on to the next chart. */
  function refusedByHelm(pairs: Pair[]): boolean[] {
    const {stdout} = helm('lint', ...pairs.map((pair, index) => writeChart(`chart-${index}`, [pair])))
    const reports = stdout.split('==> Linting').slice(1)
    expect(reports).toHaveLength(pairs.length)
    return reports.map(report => report.includes('error calling semverCompare'))
  }

  function disagreements(pairs: Pair[], result: string, helmSays: boolean[]): Pair[] {
    expect(new Set(helmSays)).toEqual(new Set([true, false]))
    return pairs.filter((pair, index) => (checkRange(...pair) === result) !== helmSays[index])
  }

  const sample = (pairs: fc.Arbitrary<Pair>, numRuns: number) => fc.sample(pairs, {seed: SEED, numRuns, unbiased: true})

  test(
    'admits the same versions',
    () => {
      const pairs = sample(fc.tuple(range, version), 20_000)
      expect(disagreements(pairs, 'admitted', admittedByHelm(pairs))).toEqual([])
    },
    TIMEOUT_MS
  )

  test(
    'refuses the same damaged text, and reads the rest alike',
    () => {
      const limits = [
        ...[512, 513].map(length => '1.0.0'.padEnd(length)),
        ...[32, 33].map(count => Array(count).fill('1').join('||'))
      ]
      const pairs = [
        ...sample(fc.tuple(damaged(range), version), 1_500),
        ...sample(fc.tuple(jumble, version), 1_000),
        ...sample(fc.tuple(range, damaged(version)), 500),
        ...limits.map((range): Pair => [range, '1.0.0'])
      ]
      const refused = refusedByHelm(pairs)
      expect(disagreements(pairs, 'invalid', refused)).toEqual([])
      const readable = pairs.filter((_pair, index) => !refused[index])
      expect(disagreements(readable, 'admitted', admittedByHelm(readable))).toEqual([])
    },
    TIMEOUT_MS
  )
})
