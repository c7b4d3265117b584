// Rule 2: a deployer's yes needs its workloads' agreement.

import type {KubeObject} from '../../../model/kubernetes.js'
import {bareVersion, sameVersion} from '../../../versions/version.js'
import {crossCheck, helmHookOf, labelledVersion, progressing, Unavailable} from '../../api/index.js'
import type {Context, Release, Subject, WorkloadKind} from '../../api/index.js'
import {isMadeBefore, isMadeDuring} from '../attribution.js'
import type {Parent} from '../evaluate.js'
import type {Node} from '../node.js'

type HelmRelease = NonNullable<Release['helm']>

const DEPLOY_AGAIN = 'It was changed behind its deployer. Have that deploy it again, or release a fix.'

/** The node of a workload, unless that shows another release than the one which its deployer has applied. */
export function unlessContradicted(
  node: Node,
  subject: Subject<WorkloadKind>,
  {release, chart = ''}: Parent,
  context: Context
): Node {
  const {helm, live} = release
  if (!helm || live !== 'desired' || node.status.state === 'failed' || helmHookOf(subject.object)) return node
  const found = crossCheck(context, () => subject.kind.revisions?.(subject.object, context))
  const revisions = found instanceof Unavailable ? [] : (found ?? [])

  const other = otherVersion(subject, revisions, chart, helm, context)
  const message = other
    ? `is labelled with ${bareVersion(other)}, not ${helm.version}`
    : isPutBack(revisions, release) && 'was put back to its template from before the release'
  return message ? {...node, status: {...node.status, ...progressing(message, DEPLOY_AGAIN), note: ''}} : node
}

/** A subchart of the same name has a version of its own, so a label counts only where more speaks against that. */
function otherVersion(
  {kind, object}: Subject<WorkloadKind>,
  revisions: readonly KubeObject[],
  chart: string,
  {version, otherVersions = [], manager}: HelmRelease,
  context: Context
): string | undefined {
  const own = labelledVersion(object.metadata, chart)
  const other = [labelledVersion(kind.template?.(object, context)?.metadata, chart), own].find(
    labelled => labelled && !sameVersion(labelled, version)
  )
  if (!other) return undefined
  const isWanted = (labelled: string): boolean => sameVersion(labelled, version)
  const hadTheVersion = revisions.some(({metadata}) => isWanted(labelledVersion(metadata, chart)))
  const ranBefore = otherVersions.some(earlier => sameVersion(earlier, other))
  // What the deployer itself has labelled so is what the chart renders.
  const isRendered = other === own && object.metadata.managedFields?.some(entry => entry.manager === manager)
  return !isRendered && (hadTheVersion || ranBefore) ? other : undefined
}

/** Whether the release made a revision, and one from before it has been taken up again. */
function isPutBack([present, ...others]: readonly KubeObject[], release: Release): boolean {
  if (!present || release.until === undefined) return false
  return isMadeBefore(present, release) && others.some(revision => isMadeDuring(revision, release, 0))
}
