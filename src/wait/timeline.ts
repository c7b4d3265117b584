import type {Span} from '../model/document.js'
import {descendantsOf, type DeploymentNode} from '../model/tree.js'
import {describe} from '../model/words.js'

type Doing = Pick<Span, 'subject' | 'activity' | 'detail'>

// A release that flaps for hours must not grow the document without end.
const MOST_SPANS = 500

/** Where the time went, from the stages and canary steps that each pass shows. */
export class Timeline {
  private readonly all: Span[] = []
  private readonly open = new Map<string, Span>()

  get spans(): Span[] {
    return this.all.map(span => ({...span}))
  }

  observe(deployments: readonly DeploymentNode[], now: number): void {
    const at = new Date(now).toISOString()
    const present = new Map(deployments.flatMap(doingsOf))
    for (const [key, span] of this.open) {
      if (present.has(key)) continue
      span.finishedAt = at
      this.open.delete(key)
    }
    for (const [key, doing] of present) {
      if (this.open.has(key) || this.all.length >= MOST_SPANS) continue
      const span = {...doing, startedAt: at, finishedAt: ''}
      this.open.set(key, span)
      this.all.push(span)
    }
  }
}

function doingsOf(deployment: DeploymentNode): [key: string, doing: Doing][] {
  const {state, stage} = deployment
  if (state !== 'progressing' || stage === 'done') return []
  const steps = descendantsOf(deployment).flatMap(workload =>
    (workload.progressive?.steps ?? []).flatMap((step, index): [string, Doing][] => {
      const subject = describe(workload)
      return step.state === 'current'
        ? [[`${subject} ${index}`, {subject, activity: 'step', detail: step.description}]]
        : []
    })
  )
  const subject = describe(deployment)
  return [[`${subject} ${stage}`, {subject, activity: stage, detail: ''}], ...steps]
}
