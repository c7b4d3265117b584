import {isRecord} from '../../model/json.js'
import type {KubeObject, ReadFailure, Resource} from '../../model/kubernetes.js'
import {trimObject} from '../../model/trim.js'
import {parseJson, readUpTo} from '../../net/body.js'
import {ClusterError} from '../cluster.js'

export const MEGABYTE = 1024 * 1024
/** Discovery on a cluster with thousands of CRDs takes a few megabytes. */
const LARGEST_DOCUMENT_BYTES = 32 * MEGABYTE
const LONGEST_EXPLANATION = 200

export type Body = AsyncIterable<Buffer>
export type Json = Record<string, unknown>

/** A failure that the server, or something in front of it, gave a status code. */
export class StatusError extends ClusterError {
  constructor(
    failure: ReadFailure,
    message: string,
    readonly status: number
  ) {
    super(failure, message)
  }
}

export function hasStatus(error: unknown, ...statuses: number[]): boolean {
  return error instanceof StatusError && statuses.includes(error.status)
}

export function tooLarge(what: string, limit: number): Error {
  return new Error(`${what} is larger than the limit of ${limit / MEGABYTE} MB`)
}

export function looksLikeHtml(text: string): boolean {
  return text.trimStart().startsWith('<')
}

export function unexpectedReply(text: string, expected: string): Error {
  if (!looksLikeHtml(text)) return new Error(`the reply is cut short or is not ${expected}`)
  return new Error(`the reply is an HTML page, not ${expected}; check the server's address and any proxy before it`)
}

export async function readDocument(body: Body, expected: string): Promise<Json> {
  const bytes = await readUpTo(body, LARGEST_DOCUMENT_BYTES + 1)
  if (bytes.length > LARGEST_DOCUMENT_BYTES) throw tooLarge('the reply', LARGEST_DOCUMENT_BYTES)
  const text = bytes.toString()
  const document = parseJson(text)
  if (!document) throw unexpectedReply(text, expected)
  return document
}

/** Checks an object from a list or a watch, and trims it. */
export function adopt<T extends KubeObject>(value: unknown, resource: Resource<T>, apiVersion: string): T {
  if (!isRecord(value) || !isRecord(value.metadata) || typeof value.metadata.name !== 'string') {
    throw new Error(`the reply holds something that is not a ${resource.kind}`)
  }
  value.apiVersion = apiVersion
  return trimObject(resource, value as unknown as T)
}

export function resourceVersionOf(value: unknown): string | undefined {
  const version = isRecord(value) && isRecord(value.metadata) ? value.metadata.resourceVersion : undefined
  return typeof version === 'string' && version !== '' ? version : undefined
}

/** `HTTP 503 (etcd is down)`, on one short line. */
export function describeStatus(status: number, explanation: unknown): string {
  const line = typeof explanation === 'string' ? explanation.replace(/\s+/g, ' ').trim() : ''
  // Whole words only: half a credential would escape redaction.
  const short = line.length > LONGEST_EXPLANATION ? line.slice(0, LONGEST_EXPLANATION).replace(/\S*$/, '...') : line
  return short ? `HTTP ${status} (${short})` : `HTTP ${status}`
}
