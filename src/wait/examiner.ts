import {judge, type Judgement} from '../judge/pass.js'
import type {Clock} from '../model/clock.js'
import type {Goal} from '../model/request.js'
import {Memory} from './memory.js'
import {Recording, recordingView} from './recording.js'
import {Store} from './store.js'

export interface Pass {
  judgement: Judgement
  recording: Recording
  /** When the judgement may change although no object does. */
  nextDue: number
}

/** Runs the judges on a store, watched or freshly read, with one memory for both. */
export class Examiner {
  private readonly memory = new Memory()

  constructor(
    private readonly goal: Goal,
    private readonly clock: Clock,
    private readonly containsRevision: (commit: string) => boolean
  ) {}

  newStore(): Store {
    return new Store(this.goal.namespaces.length === 0)
  }

  /** Whatever has to hold for a time has to hold for all of it again. */
  restartTimers(): void {
    this.memory.beginPass(this.clock.now())
    this.memory.forgetUnstated()
  }

  examine(store: Store, timeIsUp: boolean): Pass {
    const {memory, containsRevision} = this
    const now = this.clock.now()
    const recording = new Recording(store)
    memory.beginPass(now)
    const judgement = judge(recordingView(recording, {now, memory, containsRevision}), this.goal, timeIsUp)
    if (judgement.sight === 'clear') memory.forgetUnstated()
    return {judgement, recording, nextDue: memory.nextDue}
  }
}
