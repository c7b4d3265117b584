import {COMMIT, LATER, OLD} from '../../../fixtures/commits.js'
import {apply, kustomization} from '../../../fixtures/kustomization.js'
import {after} from '../../../fixtures/story.js'
import {deployment} from '../../../fixtures/workloads.js'
import type {Asked} from '../../../judge/fake-view.js'
import {waitingForCommit} from '../../../judge/revision.js'
import {MINUTE, type Waiting} from '../../../judge/waiting.js'
import type {Manifest} from '../../../lab/manifest.js'

export const web = deployment()

/** A Kustomization that has applied the artifact which the source holds. */
export function readerOf(source: Manifest, patch: object = {}): Manifest {
  return after(kustomization({source}, patch), apply(source.status.artifact.revision, [web]))
}

/** A wait in which GitHub knows the order of the three commits, and notes what it is asked. */
export function tracing(given: Manifest[], goal: Asked = {}): Waiting & {questions: Set<string>} {
  const waiting = waitingForCommit([web, ...given], {followTimeoutMs: 5 * MINUTE, ...goal})
  const history = [OLD, COMMIT, LATER, 'main']
  const questions = new Set<string>()
  const cluster: any = waiting.cluster
  const others = cluster.answer.bind(cluster)
  cluster.answer = (question: any) => {
    questions.add(JSON.stringify(question))
    if (question.type !== 'ancestry') return others(question)
    return history.includes(question.commit) && history.indexOf(question.ref) >= history.indexOf(question.commit)
  }
  return Object.assign(waiting, {questions})
}

export const REVERT = [{sha: LATER, message: `Revert "Bump"\n\nThis reverts commit ${COMMIT}.`}]
