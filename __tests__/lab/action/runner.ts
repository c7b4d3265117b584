// Starts the bundle as a process, the way the Actions runner does.
import {existsSync, mkdirSync, readFileSync, rmSync, writeFileSync} from 'node:fs'
import {join} from 'node:path'
import type {RolloutDocument} from '../../../src/model/document.js'
import type {GitHubServer} from '../github.js'
import {scratchFolder} from '../paths.js'
import {startProcess, type Running} from '../processes.js'
import {NODE_24, toolAtHand} from '../tools.js'
import {until} from '../until.js'
import {manualRun, type WorkflowEvent} from './events.js'
import {BUNDLE, inputVariables, POST_BUNDLE} from './metadata.js'

export interface ActionOptions {
  inputs: Record<string, string>
  /** Required, so that no run can reach the real GitHub. */
  github: Pick<GitHubServer, 'env' | 'token'>
  event?: WorkflowEvent
  env?: Record<string, string>
  /** By default Node 24 where it is at hand, and otherwise the Node that runs the lab. */
  node?: string
  /** By default, the files of the bundle. */
  entries?: {main: string; post: string}
  onOutput?: (text: string) => void
}

export interface ActionResult {
  /** Null when a signal killed it. */
  exitCode: number | null
  /** Without its `::add-mask::` commands, but not masked: a leak shows. */
  log: string
  masks: string[]
  outputs: Record<string, string>
  /** From the output `document`. Reading it throws when that was not set. */
  readonly document: RolloutDocument
  /** What the file named by the output `document-path` held. */
  documentFile: string | undefined
  summary: string
  state: Record<string, string>
}

const MASK_COMMAND = /^::add-mask::(.*)\n/gm

export class ActionRun {
  /** Never rejects. The step's files are gone by then. */
  readonly finished: Promise<ActionResult>
  private readonly process: Running

  constructor(
    private readonly options: ActionOptions,
    entry = options.entries?.main ?? BUNDLE
  ) {
    if (!existsSync(BUNDLE)) throw new Error(`There is no ${BUNDLE}. Build it with: npm run bundle`)
    const folder = scratchFolder('step')
    const env = prepareStep(folder, options)
    const {node = toolAtHand(NODE_24) ?? process.execPath, onOutput} = options
    this.process = startProcess(node, [entry], {env, cwd: env.GITHUB_WORKSPACE, onOutput})
    this.finished = this.process.finished.then(({exitCode}) => {
      const result = collect(env, exitCode, this.process.output())
      rmSync(folder, {recursive: true, force: true})
      return result
    })
  }

  get pid(): number | undefined {
    return this.process.pid
  }

  get log(): string {
    return this.process.output().replace(MASK_COMMAND, '')
  }

  hasEnded(): boolean {
    return this.process.hasEnded()
  }

  /** Waits for something that must happen while the action runs. Throws, with the log, if it ends first. */
  async until(what: string, probe: () => unknown): Promise<void> {
    try {
      await until(what, async () => {
        const hadEnded = this.hasEnded()
        if (await probe()) return true
        if (hadEnded) throw new Error(`The action ended before ${what}`)
        return false
      })
    } catch (error) {
      throw new Error(`${(error as Error).message}. Its log:\n${this.log}`, {cause: error})
    }
  }

  /** Looks at the log from the character `from` on. */
  untilLogged(text: string | RegExp, from = 0): Promise<void> {
    const isIn = (log: string) => (typeof text === 'string' ? log.includes(text) : text.test(log))
    return this.until(`it logged ${text}`, () => isIn(this.log.slice(from)))
  }

  /** The runner cancels a step with SIGINT, then SIGTERM, then SIGKILL. */
  signal(name: NodeJS.Signals): void {
    this.process.signal(name)
  }

  /** Runs the post step, with the state that this step saved. */
  async post(): Promise<ActionResult> {
    const saved = Object.entries((await this.finished).state).map(([name, value]) => [`STATE_${name}`, value])
    const env = {...this.options.env, ...Object.fromEntries(saved)}
    return new ActionRun({...this.options, env}, this.options.entries?.post ?? POST_BUNDLE).finished
  }
}

export function startAction(options: ActionOptions): ActionRun {
  return new ActionRun(options)
}

function prepareStep(
  folder: string,
  {inputs, github, event = manualRun(), env}: ActionOptions
): Record<string, string> {
  const file = (name: string, content = '') => {
    writeFileSync(join(folder, name), content)
    return join(folder, name)
  }
  const subfolder = (name: string) => mkdirSync(join(folder, name), {recursive: true})!
  return {
    PATH: process.env.PATH ?? '',
    HOME: subfolder('home'),
    CI: 'true',
    RUNNER_TEMP: subfolder('temp'),
    GITHUB_ACTIONS: 'true',
    GITHUB_ACTOR: 'releaser',
    GITHUB_WORKFLOW: 'Release',
    GITHUB_JOB: 'rollout',
    GITHUB_RUN_ID: '7001',
    GITHUB_RUN_ATTEMPT: '1',
    GITHUB_WORKSPACE: subfolder('workspace'),
    GITHUB_EVENT_NAME: event.name,
    GITHUB_EVENT_PATH: file('event.json', JSON.stringify(event.payload)),
    GITHUB_REF: event.ref,
    GITHUB_SHA: event.sha,
    GITHUB_OUTPUT: file('output'),
    GITHUB_STATE: file('state'),
    GITHUB_STEP_SUMMARY: file('summary.md'),
    ...github.env,
    ...inputVariables(inputs, github.token),
    ...env
  }
}

function collect(env: Record<string, string>, exitCode: number | null, output: string): ActionResult {
  const outputs = readCommandFile(env.GITHUB_OUTPUT)
  const log = output.replace(MASK_COMMAND, '')
  const documentPath = outputs['document-path'] ?? ''
  return {
    exitCode,
    log,
    masks: [...output.matchAll(MASK_COMMAND)].map(([, secret]) => secret),
    outputs,
    get document() {
      if (!outputs.document) throw new Error(`The action set no document. Its log:\n${log}`)
      return JSON.parse(outputs.document)
    },
    documentFile: existsSync(documentPath) ? readFileSync(documentPath, 'utf8') : undefined,
    summary: readFileSync(env.GITHUB_STEP_SUMMARY, 'utf8'),
    state: readCommandFile(env.GITHUB_STATE)
  }
}

/** Entries are `name=value`, or `name<<delimiter` with the value on the lines up to the delimiter. */
function readCommandFile(path: string): Record<string, string> {
  const entries = readFileSync(path, 'utf8').matchAll(/^([^=<\n]+)(?:<<(.+)\n([^]*?)\n\2|=(.*))$/gm)
  return Object.fromEntries([...entries].map(([, name, , block, line]) => [name, block ?? line]))
}
