import {afterEach} from '@jest/globals'
import {GitHub} from '../../src/github/api.js'
import type {Target} from '../../src/model/goal.js'
import {Secrets} from '../../src/model/secrets.js'
import type {WorkflowRun} from '../../src/model/workflow-run.js'
import type {ReleaseOutcome} from '../../src/release/outcome.js'
import {waitForRelease} from '../../src/release/release-wait.js'
import {parse, workflowRun, type Inputs} from '../inputs/given.js'
import {FakeGitHub, shaOf} from '../lab/github.js'
import {serve, type Handler} from '../lab/registry-server.js'
import {until} from '../lab/until.js'
import {VirtualClock} from '../lab/virtual-clock.js'

export const MERGE = shaOf('merge')

/** A release wait on a virtual clock, in run 1 of a push of MERGE. */
export class Scene {
  readonly clock = new VirtualClock()
  readonly github = new FakeGitHub(this.clock)
  readonly job = new AbortController()
  readonly masked: string[] = []
  readonly progress: ReleaseOutcome[] = []
  private readonly startedAt = this.clock.now()

  get seconds(): number {
    return (this.clock.now() - this.startedAt) / 1000
  }

  at(seconds: number, change: () => unknown): void {
    this.clock.after(seconds * 1000, change)
  }

  start(inputs: Inputs = {}, event: Partial<WorkflowRun> = {}, targets?: Target[]): Promise<ReleaseOutcome> {
    const {clock, github} = this
    const run = workflowRun({repository: github.repository, sha: MERGE, ...event})
    const request = parse(inputs, run)
    return waitForRelease({
      request: {...request, goal: {...request.goal, ...(targets && {targets})}},
      run,
      github: new GitHub({run, token: github.token, clock, transport: github.transport}),
      clock,
      secrets: new Secrets(secret => this.masked.push(secret)),
      signal: this.job.signal,
      onProgress: outcome => this.progress.push(outcome)
    })
  }

  /** For waits that use no socket: time runs as fast as it can. */
  finish(inputs?: Inputs, event?: Partial<WorkflowRun>): Promise<ReleaseOutcome> {
    return this.clock.run(this.start(inputs, event))
  }

  /** For waits on real sockets: resolves once the first look has found something missing. */
  async firstPause(): Promise<ReleaseOutcome> {
    await until('the first look', () => this.progress.length > 1, {patienceMs: 20_000, pollMs: 2})
    return this.progress[1]
  }
}

export const webAt = (address: string, more: Inputs = {}): Inputs => ({
  version: '1.2.3',
  charts: 'web',
  'chart-repository': address,
  ...more
})

/** The report of a wait that has one look now and one at its deadline. */
export async function lookTwice(inputs: Inputs, between: () => unknown = () => undefined) {
  const scene = new Scene()
  const outcome = scene.start({...inputs, 'release-timeout': '5s'})
  await scene.firstPause()
  await between()
  await scene.clock.advance(5000)
  return (await outcome).report
}

/** The report of a wait that must end on its first look, since time stands still. */
export async function lookOnce(inputs: Inputs) {
  return (await new Scene().start(inputs)).report
}

const servers: {stop(): Promise<void>}[] = []
afterEach(async () => void (await Promise.all(servers.splice(0).map(server => server.stop()))))

/** A server that stops when the test ends. */
export async function serving(handler: Handler) {
  const server = await serve(handler)
  servers.push(server)
  return server
}
