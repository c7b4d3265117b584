// Shows the action following a recorded rollout, on a cluster that lives on loopback for the length of the demo.
import {mkdirSync, writeFileSync} from 'node:fs'
import {join, relative} from 'node:path'
import {createInterface} from 'node:readline'
import {PassThrough} from 'node:stream'
import {parseArgs} from 'node:util'
import {DEMOS, playBack} from '../__tests__/lab/demo/demo.js'
import {REPOSITORY_ROOT} from '../__tests__/lab/paths.js'
import {readRecording} from '../__tests__/lab/recording/recording.js'
import type {Played} from '../__tests__/lab/scenario/play.js'
import {named} from '../__tests__/scenarios/live/index.js'

const USAGE = `Usage: npm run demo -- [${Object.keys(DEMOS).join(' | ')}]`

async function main(): Promise<void> {
  const {values, positionals} = parseArguments()
  const [name = Object.keys(DEMOS)[0], ...extra] = positionals
  if (values.help) return console.log(USAGE)
  if (!Object.hasOwn(DEMOS, name) || extra.length > 0) throw new Error(`No demo "${positionals.join(' ')}". ${USAGE}`)
  const {id, title, needs, verdict} = named(DEMOS[name])
  const recording = readRecording(id)

  const programs = [...needs, 'kubelet'].map(program => `${program} ${recording.versions[program]}`)
  console.log(`Demo: ${title}.\nIt plays back what these really did: ${programs.join(', ')}.\n`)
  const log = new PassThrough()
  createInterface({input: log}).on('line', printLogLine)
  const played = await playBack(recording, {onOutput: text => log.write(text)})
  saveReports(join(REPOSITORY_ROOT, '.cache', 'demo', name), played)

  if (played.result.document.verdict !== verdict) throw new Error(`The demo should have ended as ${verdict}.`)
}

function parseArguments() {
  try {
    return parseArgs({options: {help: {type: 'boolean'}}, allowPositionals: true})
  } catch (error) {
    throw new Error(`${(error as Error).message.split('. ')[0]}. ${USAGE}`, {cause: error})
  }
}

/** Workflow commands, roughly as the Actions log shows them. */
function printLogLine(line: string): void {
  const [, command, text] = /^::([\w-]+).*?::(.*)/.exec(line) ?? []
  if (!command) console.log(line)
  else if (command === 'group') console.log(`▾ ${text}`)
  else if (['notice', 'warning', 'error'].includes(command)) console.log(`${command}: ${text}`)
}

function saveReports(folder: string, {result, github}: Played): void {
  const reports = [
    ['Job summary', 'summary.md', result.summary],
    ['PR comment', 'comment.md', github.comments[0]?.body ?? ''],
    ['Document', 'document.json', `${JSON.stringify(result.document, null, 2)}\n`]
  ]
  mkdirSync(folder, {recursive: true})
  console.log()
  for (const [label, file, content] of reports) {
    writeFileSync(join(folder, file), content)
    console.log(`${label}:`.padEnd(14) + relative('.', join(folder, file)))
  }
  const status = github.statuses.at(-1)
  if (status) console.log(`${'Status check:'.padEnd(14)}${status.context} is ${status.state}`)
}

// Leaving through `exit` lets the lab end the processes that it started.
process.on('SIGINT', () => process.exit(130)).on('SIGTERM', () => process.exit(143))

main().catch((error: Error) => {
  console.error(error.message)
  process.exitCode = 1
})
