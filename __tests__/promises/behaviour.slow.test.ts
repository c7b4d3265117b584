// Today's bundle does in each situation what the released one did. Adding to it is fine.
import {afterAll, expect} from '@jest/globals'
import {readFileSync, rmSync, writeFileSync} from 'node:fs'
import {basename, dirname, join} from 'node:path'
import {WANTED} from '../fixtures/common.js'
import {BUNDLE} from '../lab/action/metadata.js'
import {scratchFolder} from '../lab/paths.js'
import {startProcess} from '../lab/processes.js'
import type {Played} from '../lab/scenario/play.js'
import {testRun} from '../lab/scenario/verify.js'
import {fieldsOf, type Field} from './fields.js'
import {RELEASED, releasedRules} from './released.js'
import {finishedUpgrade, NAMES, onCluster, PLAIN, runAfterComment, SITUATIONS} from './situations.js'

const FILE = join(RELEASED, 'behaviour.json')
// Set by scripts/record-promises.ts, which also puts the released bundle in the place of today's.
const RECORDING = process.env.RECORD_PROMISES

const facts: Record<string, unknown> = RECORDING ? {} : JSON.parse(readFileSync(FILE, 'utf8')).facts

/** What the released bundle showed where this one shows `seen`. */
function released<T>(topic: string, seen: T): T {
  if (RECORDING) facts[topic] = seen
  if (!(topic in facts)) throw new Error(`Nothing is recorded of "${topic}". Run: npm run promises:record`)
  return facts[topic] as T
}

afterAll(() => {
  const sorted = Object.fromEntries(Object.entries(facts).sort(([a], [b]) => (a < b ? -1 : 1)))
  if (RECORDING) writeFileSync(FILE, JSON.stringify({commit: RECORDING, facts: sorted}))
})

const plays = new Map<string, Promise<Played>>()

function played(situation: string): Promise<Played> {
  if (!plays.has(situation)) plays.set(situation, SITUATIONS[situation]())
  return plays.get(situation)!
}

function endingOf({result, github}: Played) {
  const {verdict, exitCode, command, schemaVersion, installation, context, version, charts, release} = result.document
  return {
    stepPasses: result.exitCode === 0,
    verdictOutput: result.outputs.verdict,
    document: {verdict, exitCode, command, schemaVersion, installation, context, version, charts},
    releaseVerdict: release.verdict,
    statuses: [
      ...new Set(
        github.statuses.flatMap(({sha}) => Object.entries(github.statesOn(sha)).map(entry => entry.join(': ')))
      )
    ].sort(),
    markers: github.comments.map(({body}) => body.split('\n')[0])
  }
}

for (const situation of Object.keys(SITUATIONS)) {
  testRun(`${situation}: the verdict, exit code, status context and marker stay`, async () => {
    const ending = endingOf(await played(situation))
    expect(ending).toEqual(released(situation, ending))
  })
}

testRun('every output that was set still is', async () => {
  const {outputs} = (await played(PLAIN)).result
  const set = Object.keys(outputs).filter(name => outputs[name] !== '')
  expect(set).toEqual(expect.arrayContaining(released('outputs', set)))
})

testRun('every field of the document stays, with its type, and none has become optional', async () => {
  const documents = []
  for (const situation of Object.keys(SITUATIONS)) {
    documents.push(...JSON.parse((await played(situation)).result.outputs.documents))
  }
  const fields = fieldsOf(documents)
  const kept = ({types, optional}: Field) => (optional ? {types} : {types, optional})
  const promised = Object.entries(released('fields', fields)).map(([path, field]) => [path, kept(field)])
  expect(fields).toMatchObject(Object.fromEntries(promised))
})

testRun('a comment that the release wrote is found and updated', async () => {
  const body = released('comment', (await played('an upgrade that never starts')).github.comments[0].body)
  const {comments} = (await runAfterComment(body)).github
  expect(comments).toHaveLength(1)
  expect(comments[0].body).not.toBe(body)
})

async function commandLine(args: string[], kubeconfig = '') {
  const folder = scratchFolder('promises')
  const env = {PATH: process.env.PATH, HOME: folder, KUBECONFIG: join(folder, 'config')}
  writeFileSync(env.KUBECONFIG, kubeconfig)
  const bundle = join(dirname(BUNDLE), 'cli', basename(BUNDLE))
  const finished = await startProcess(process.execPath, [bundle, ...args], {cwd: folder, env}).finished
  rmSync(folder, {recursive: true})
  return finished
}

/** What --help says, without its wording: `--timeout=30m`, `--strict`, `GH_TOKEN`, `usage 7`. */
async function help() {
  const {stdout} = await commandLine(['--help'])
  const rows = (pattern: RegExp) => [...stdout.matchAll(pattern)]
  return {
    flags: rows(/^ +(--[\w-]+)( [A-Z]+)?.*?(?:\(default (\S+)\))?$/gm).map(([, flag, takesValue, fallback = '']) =>
      takesValue ? `${flag}=${fallback}` : flag
    ),
    variables: rows(/^ +([A-Z_]{5,}(?:, [A-Z_]+)*) /gm).flatMap(([, names]) => names.split(', ')),
    exitCodes: rows(/^ +(\d+) +(.*)$/gm).flatMap(([, code, names]) => names.split(', ').map(name => `${name} ${code}`))
  }
}

testRun('the command line keeps its flags, their defaults, its variables and its exit codes', async () => {
  const today = await help()
  const {flags, variables, exitCodes} = released('help', today)
  expect(today).toEqual({
    flags: expect.arrayContaining(flags),
    variables: expect.arrayContaining(variables),
    exitCodes: expect.arrayContaining(exitCodes)
  })
})

testRun('the command line takes every released flag, and exits with the code of its document', async () => {
  const values: Record<string, string> = {'--charts=': NAMES.name, '--version=': WANTED}
  const flags = released('help', await help()).flags.map(flag => flag + (values[flag] ?? ''))
  await onCluster(finishedUpgrade(), async cluster => {
    const kubeconfig = await cluster.kubeconfig(releasedRules('cluster-role'))
    const endings = []
    for (const args of [flags, [...flags, '--no-such-flag']]) {
      const {exitCode, stdout} = await commandLine(args, kubeconfig)
      endings.push({exitCode, verdict: JSON.parse(stdout).verdict})
    }
    expect(endings).toEqual(released('command line', endings))
  })
})
