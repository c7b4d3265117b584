import type {Registry, View} from '../judge/api/index.js'
import {judge, type Judgement} from '../judge/evaluate/pass.js'
import type {Clock} from '../model/clock.js'
import type {Goal} from '../model/goal.js'
import {MemoryStore} from './memory.js'
import {ReadSet, recordingView} from './read-set.js'
import {Store} from './store.js'

export interface Pass {
  judgement: Judgement
  readSet: ReadSet
  /** When the judgement may change although no object does. */
  nextDue: number
}

/** Runs the judges on a store, watched or freshly read, with one memory for both. */
export class Evaluator {
  readonly memory = new MemoryStore()

  constructor(
    private readonly goal: Goal,
    private readonly kinds: Registry,
    private readonly clock: Clock,
    private readonly lookUp: View['lookUp']
  ) {}

  newStore(): Store {
    return new Store(this.goal.selection.namespaces.length === 0)
  }

  evaluate(store: Store, timeIsUp: boolean, isConsistent = false): Pass {
    const {goal, kinds, memory, lookUp} = this
    const now = this.clock.now()
    const readSet = new ReadSet(store)
    const view = recordingView(readSet, {now, isConsistent, lookUp, via: []})
    const judgement = judge(goal, {view, memory: memory.beginPass(now), kinds}, timeIsUp)
    if (judgement.readState === 'complete') memory.stopIdleTimers()
    return {judgement, readSet, nextDue: memory.nextDue}
  }
}
