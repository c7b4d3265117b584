import {valueKey} from '../../judge/api/index.js'
import type {StepReport} from '../../model/progressive.js'

/** Where a run stands among its steps. */
export interface StepPosition {
  /** The steps before this index are behind it. */
  index: number
  /** The state of the step at the index: `to_come` where nothing shows that it was reached. */
  state: 'current' | 'aborted' | 'to_come'
}

export const NOT_STARTED: StepPosition = {index: 0, state: 'to_come'}

export function stepTimeline(
  descriptions: readonly string[],
  position: StepPosition,
  wasSkipped: (index: number) => boolean = () => false
): StepReport[] {
  return descriptions.map((description, index) => {
    if (index < position.index) return {description, state: wasSkipped(index) ? 'skipped' : 'done'}
    return {description, state: index === position.index ? position.state : 'to_come'}
  })
}

/** Controllers erase their position when they give up, so it is kept, by run, while it shows. */
export const LAST_STEP = valueKey<number>()
