import type {StepReport} from '../../model/progressive.js'
import type {View} from '../view.js'

/** Where a run stands among its steps. */
export interface Position {
  /** The steps before this index are behind it. */
  index: number
  /** The state of the step at the index: `to_come` where nothing shows that it was reached. */
  state: 'current' | 'aborted' | 'to_come'
}

export const NOT_STARTED: Position = {index: 0, state: 'to_come'}

export function stepTimeline(
  descriptions: readonly string[],
  position: Position,
  wasSkipped: (index: number) => boolean = () => false
): StepReport[] {
  return descriptions.map((description, index) => {
    if (index < position.index) return {description, state: wasSkipped(index) ? 'skipped' : 'done'}
    return {description, state: index === position.index ? position.state : 'to_come'}
  })
}

/** Controllers erase their position when they give up, so it is kept here while it shows. */
export function rememberStep(view: View, run: string, index: number): void {
  view.remember(`step of ${run}`, index)
}

export function lastStepSeen(view: View, run: string): number | undefined {
  const index = view.recall(`step of ${run}`)
  return typeof index === 'number' ? index : undefined
}
