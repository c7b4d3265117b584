// What the tests of the rules of evidence for Applications have in common.
import {application, compare, finishSync, helmSource, resultOf, startSync, sync} from '../../fixtures/argo-cd.js'
import {PREVIOUS, WANTED} from '../../fixtures/common.js'
import {after, ago, inTurn, type Move} from '../../fixtures/story.js'
import {deployment} from '../../fixtures/workloads.js'
import {MINUTE} from '../../judge/waiting.js'
import {timestamp, type Manifest} from '../../lab/manifest.js'

export const web = deployment()
/** The sync began eleven minutes ago, and took two. */
export const synced = inTurn(
  ago(11 * MINUTE, compare(WANTED, 'OutOfSync', {resources: [web]}), startSync()),
  ago(9 * MINUTE, finishSync(), compare(WANTED, 'Synced', {resources: [web]}))
)

/** As `synced`, by an Argo CD that lists the images it has applied. */
export function syncedWithImages(workload = web, revision = WANTED): Move {
  const look = (status: string) => compare(revision, status, {resources: [workload]})
  const finish = finishSync('Succeeded', '', [resultOf(workload)])
  return ago(10 * MINUTE, inTurn(look('OutOfSync'), startSync(), finish, look('Synced')))
}

/** Healthy at 1.1.0 an hour ago, and then moved. */
export function moved(moves: Move[], patch: object = {}): Manifest {
  return after(application(helmSource(), {}, patch), ago(60 * MINUTE, sync(PREVIOUS, [web])), ...moves)
}

export function minutesAgo(minutes: number): string {
  return timestamp(Date.now() - minutes * MINUTE)
}

export function withImage(image: string, patch: object = {}): Manifest {
  const workload = deployment({}, patch)
  workload.spec.template.spec.containers[0].image = image
  return workload
}
