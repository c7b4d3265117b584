import type {Cluster} from '../kube/cluster.js'
import {sleep, within, type Clock} from '../model/clock.js'
import {endingOf} from '../model/errors.js'
import type {Goal} from '../model/request.js'
import type {Ending} from '../model/verdict.js'
import {formatDuration} from '../model/words.js'
import {Ancestry, type AskAncestry} from './ancestry.js'
import {Bell} from './bell.js'
import {Clusters} from './clusters.js'
import {confirm} from './confirm.js'
import {Examiner, type Pass} from './examiner.js'
import {Pace} from './pace.js'
import {PodLogs, type PodLog} from './pod-logs.js'
import {ProgressKeeper, type Progress} from './progress.js'
import {Reconciler} from './reconciler.js'
import {Watches} from './watches.js'

// A cluster that has never answered by then is misconfigured or down, and the whole timeout would not help.
const FIRST_CONTACT_MS = 60_000
// What the reads at the deadline may add to `timeout`, and how often one lost request is made up for.
const LAST_LOOK_MS = 10_000
const LAST_LOOK_TRIES = 3
// After fresh reads refute a watch, it gets this long to catch up; twice that the next time, and so on.
const CATCH_UP_MS = 250
const LONGEST_CATCH_UP_MS = 5_000

export interface WaitOptions {
  cluster: Cluster
  goal: Goal
  clock: Clock
  /** Aborts when the job is cancelled. */
  signal: AbortSignal
  askAncestry: AskAncestry
  onProgress: (progress: Progress) => void
  onPodLog: (log: PodLog) => void
}

/** Waits on one cluster until there is a verdict. It never throws: errors become verdicts. */
export async function waitForRollout(options: WaitOptions): Promise<Progress & Ending> {
  const over = new AbortController()
  const loop = new Loop({...options, signal: AbortSignal.any([options.signal, over.signal])})
  const ending = await loop.run().catch(endingOf)
  const progress = await loop.finish()
  over.abort()
  return {...progress, ...ending}
}

class Loop {
  private readonly bell: Bell
  private readonly clusters: Clusters
  private readonly examiner: Examiner
  private readonly watches: Watches
  private readonly reconciler: Reconciler
  private readonly podLogs: PodLogs
  private readonly progress: ProgressKeeper
  private readonly startedAt: number
  private readonly deadline: number
  /** How often in a row fresh reads did not bear out the watches, and when to try next. */
  private refuted = {times: 0, until: 0}

  constructor(private readonly options: WaitOptions) {
    const {cluster, goal, clock, signal} = options
    this.bell = new Bell(clock)
    this.clusters = new Clusters(cluster, signal)
    this.examiner = new Examiner(goal, clock, new Ancestry(options.askAncestry, clock, signal, this.bell.ring).contains)
    this.watches = new Watches(this.examiner.newStore(), this.clusters, clock, this.bell.ring)
    this.reconciler = new Reconciler(cluster, clock, signal, this.bell.ring)
    this.podLogs = new PodLogs(this.clusters, {lines: goal.podLogLines, clock, signal, onLog: options.onPodLog})
    this.progress = new ProgressKeeper(options.onProgress)
    this.startedAt = clock.now()
    this.deadline = this.startedAt + goal.timeoutMs
    signal.addEventListener('abort', this.bell.ring)
  }

  async run(): Promise<Ending> {
    const {clock, signal} = this.options
    const pace = new Pace()
    for (let now = clock.now(); now < this.deadline && !signal.aborted; now = clock.now()) {
      const contactBy = this.watches.reached ? Infinity : this.startedAt + FIRST_CONTACT_MS
      if (now >= contactBy) return this.neverReached()

      const pass = this.examiner.examine(this.watches.store, false)
      this.watches.serve(pass.recording)
      const suggestsEnd = pass.judgement.verdict !== 'pending'
      if (!suggestsEnd) this.goOn(pass)
      const rest = pace.restAfter(now, clock.now())

      if (suggestsEnd && now >= this.refuted.until) {
        const ending = await this.tryToEnd(pass)
        if (ending) return ending
      }
      if (rest > 0) await sleep(clock, rest, signal)
      await this.bell.wait(
        Math.min(this.deadline, contactBy, pass.nextDue, suggestsEnd ? this.refuted.until : Infinity)
      )
    }
    const ending = signal.aborted ? undefined : await this.lastLook()
    return ending ?? {verdict: 'cancelled', reason: `cancelled while waiting: ${this.progress.current.reason}`}
  }

  async finish(): Promise<Progress> {
    this.watches.stop()
    await this.podLogs.settled()
    const {current} = this.progress
    return {...current, warnings: [...current.warnings, ...this.ownWarnings()]}
  }

  private ownWarnings(): string[] {
    return [...this.reconciler.warnings, ...this.podLogs.warnings]
  }

  /** Acts on a pass that does not end the wait. One that is still loading has nothing to show yet. */
  private goOn({judgement}: Pass): void {
    if (judgement.sight === 'loading') return
    if (judgement.sight === 'clear') this.refuted = {times: 0, until: 0}
    this.reconciler.send(judgement.reconcileRequests)
    this.podLogs.fetch(judgement.failingContainers)
    this.progress.take(judgement, this.options.clock.now())
    this.progress.tell(this.ownWarnings(), this.watches.outage?.message)
  }

  private async tryToEnd(suggested: Pass): Promise<Ending | undefined> {
    const {clock, signal} = this.options
    const limitMs = Math.max(this.deadline - clock.now(), LAST_LOOK_MS)
    const fresh = await this.lookAfresh(suggested, {timeIsUp: false, limitMs, signal})
    const ending = this.endingOf(fresh)
    if (ending || signal.aborted) return ending

    const times = this.refuted.times + 1
    this.goOn(fresh)
    this.refuted = {times, until: clock.now() + Math.min(CATCH_UP_MS * 2 ** (times - 1), LONGEST_CATCH_UP_MS)}
    if (times > 1 && fresh.judgement.sight === 'clear') {
      this.watches.distrust(fresh.recording.kindsThatDiffer(suggested.recording, 'resourceVersion'))
    }
    return undefined
  }

  /** Undefined when cancelled meanwhile. */
  private lastLook(): Promise<Ending | undefined> {
    const {clock} = this.options
    return within(clock, LAST_LOOK_MS, this.options.signal, async signal => {
      for (let tries = 1; ; tries++) {
        const suggested = this.examiner.examine(this.watches.store, true)
        const fresh = await this.lookAfresh(suggested, {timeIsUp: true, limitMs: LAST_LOOK_MS, signal})
        const lost = fresh.judgement.verdict === 'remote_error'
        if (lost && tries < LAST_LOOK_TRIES) await sleep(clock, CATCH_UP_MS * tries, signal)
        if (!lost || tries === LAST_LOOK_TRIES || signal.aborted) return this.endingOf(fresh)
      }
    })
  }

  private lookAfresh(suggested: Pass, how: {timeIsUp: boolean; limitMs: number; signal: AbortSignal}): Promise<Pass> {
    const {examiner, clusters, options} = this
    const thorough = this.refuted.times > 1 || this.watches.outage !== undefined
    return confirm(suggested, {...how, examiner, clusters, clock: options.clock, thorough})
  }

  private endingOf({judgement}: Pass): Ending | undefined {
    if (judgement.verdict === 'pending' || this.options.signal.aborted) return undefined
    this.podLogs.fetch(judgement.failingContainers)
    this.progress.take(judgement, this.options.clock.now())
    return {verdict: judgement.verdict, reason: judgement.reason}
  }

  private neverReached(): Ending {
    const cause = this.watches.outage?.message ?? 'no answer'
    return {
      verdict: 'remote_error',
      reason: `the cluster was unreachable for ${formatDuration(FIRST_CONTACT_MS)}: ${cause}`
    }
  }
}
