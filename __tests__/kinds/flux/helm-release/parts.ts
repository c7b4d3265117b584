import {expect} from '@jest/globals'
import {condition, hex, manifest, PREVIOUS, WANTED, type Identity} from '../../../fixtures/common.js'
import {helmRelease, ociRepository, type OciRepositoryOptions} from '../../../fixtures/flux.js'
import {attempt, deploy, fail, rollBack} from '../../../fixtures/helm-controller.js'
import {after, ago, inTurn, type Move} from '../../../fixtures/story.js'
import {mergePatch, type Manifest} from '../../../lab/manifest.js'

const HOUR_MS = 3_600_000

/** Has run the version for an hour. */
export function ran(version: string): Move {
  return ago(HOUR_MS, deploy(version))
}

/** A release of the OCIRepository, after the moves. */
export function release(...moves: Move[]): Manifest {
  return after(helmRelease(), ...moves)
}

/** A release with this spec that ran 1.1.0 before the moves. */
export function upgraded(spec: object, ...moves: Move[]): Manifest {
  return after(helmRelease({}, {spec}), ran(PREVIOUS), ...moves)
}

export function oci(fetched: string | null = WANTED, options: OciRepositoryOptions = {}, patch: object = {}): Manifest {
  return ociRepository({fetched, ...options}, patch)
}

export const retries = (count: number, more: object = {}) => ({upgrade: {remediation: {retries: count, ...more}}})
export const failing = (version = WANTED) => inTurn(attempt(version), fail('hook failed'))
export const rolledBack = (version = WANTED) => inTurn(failing(version), rollBack())
export const unverified = (reason: RegExp) => ({verdict: 'unverified', reason: expect.stringMatching(reason)})
export const SUSPEND = {spec: {suspend: true}}
export const CHANGED = {generation: 2, observedGeneration: 1}

export function patch(fields: object): Move {
  return object => [mergePatch(object, fields)]
}

/** Only the conditions of the move's first status update. */
export function torn(move: Move): Move {
  return (object, circumstances) => move(object, circumstances).slice(0, 1)
}

/** A source of a kind that has no builder of its own. */
export function source(kind: string, revision: string, spec: object = {}, identity: Identity = {}): Manifest {
  const status = {observedGeneration: 1, conditions: [condition('Ready', true, 'Succeeded')], artifact: {revision}}
  return manifest('source.toolkit.fluxcd.io/v1', kind, identity, {spec, status})
}

export const digest = (seed: string) => `sha256:${hex(seed, 64)}`
export const revision = (text: string) => ({status: {artifact: {revision: text}}})
