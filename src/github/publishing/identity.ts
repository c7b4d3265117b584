// Stored formats: later versions must find the comments, statuses and deployments that these named.
import {digestOfJson} from '../../model/digest.js'
import {fitLine} from '../text.js'
import {readSignature, signatureText, unsigned, type Signature} from './signature.js'

const LONGEST_CONTEXT = 255

function digest(value: unknown, digits: number): string {
  return digestOfJson(value).slice(0, digits)
}

/** Names a step. As a digest, it can end no HTML comment and outgrow no field, whatever the names hold. */
export function identityOf(installations: readonly string[], name: string): string {
  return digest([installations.toSorted(), name], 32)
}

/** The first line of a step's comment. */
export function markerOf(identity: string): string {
  return `<!-- rollout-wait:v1 ${identity} -->`
}

/** The second line of a comment: which wait wrote it, and whether that had ended. */
export function stampOf(waitId: string, stage: 'waiting' | 'ended'): string {
  return `<!-- rollout-wait:${stage} ${waitId} -->`
}

/** The third line of a comment. */
export function signatureLine(signature: Signature): string {
  return `<!-- rollout-wait:signed ${signatureText(signature)} -->`
}

export function signatureIn(body: string, commentId: number): Signature {
  const [, stamp = '', third = ''] = body.split(/\r?\n/, 3)
  const signed = readSignature(/^<!-- rollout-wait:signed (\S+) -->$/.exec(third)?.[1] ?? '')
  return signed ?? unsigned(body, stamp.includes(':waiting ') ? 'pending' : 'success', commentId)
}

export function deploymentTaskOf(identity: string): string {
  return `rollout-wait:${identity}`
}

/** `rollout/<installation>/<name>`, with a digest where GitHub would refuse that or take it for another's. */
export function contextOf(installation: string, name: string, fleet: readonly string[]): string {
  const plain = `rollout/${installation}/${name}`
  const hasTwin = fleet.some(other => other !== installation && other.toLowerCase() === installation.toLowerCase())
  if (!hasTwin && fitLine(plain, LONGEST_CONTEXT) === plain) return plain
  const suffix = `~${digest(plain, 8)}`
  return fitLine(plain, LONGEST_CONTEXT - suffix.length) + suffix
}
