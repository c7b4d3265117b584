// A scenario is data: objects, changes, inputs and the right verdict. Any back end can play it.
import type {Verdict} from '../../../src/model/verdict.js'
import type {ActionResult} from '../action/runner.js'
import type {Rule} from '../embedded/access.js'
import type {GitHubServer} from '../github.js'
import {allCustomKinds, ARGO_CD_KINDS, fluxKinds, type FluxVersion, type ServedKind} from '../kinds.js'
import type {Manifest} from '../manifest.js'

/** One write: an object's next state, whole, or its removal. */
export type Change = Manifest | {removed: Manifest}

/** What the action must have done before a step is taken. */
export type Cue =
  /** Since the step before this one began. */
  | {logged: string | RegExp}
  /** It has asked for the object to be reconciled: by default, in Flux's way. */
  | {reconciled: Manifest; annotation?: string}

export interface Step {
  once?: Cue
  changes: Change[]
}

/** A scenario's own corner of a cluster, so that many can share one. */
export interface Names {
  /** The chart's name, and the default name of every object. */
  name: string
  namespace: string
  otherNamespace: string
}

export interface Script {
  /** Written before the action starts. */
  given: Change[]
  /** Besides `installation`, `kubeconfig`, `version` (1.2.0) and `charts` (the scenario's name). */
  inputs?: Record<string, string>
  /** Adds to what GitHub knows, which is a released pull request. */
  onGitHub?(github: GitHubServer): void
  /** All that the action's user may do. By default, everything. */
  role?: Rule[]
  /** The action must still be waiting after each write of these. */
  steps?: Step[]
  /** The writes that bring the verdict. Without them it comes from the first read, or from a time limit. */
  decidingStep?: Step
  verdict: Verdict
  check?(result: ActionResult, backend: Backend): void | Promise<void>
}

export interface Scenario {
  title: string
  /** By default, the current one. */
  flux?: FluxVersion
  /** The cluster has no other custom kinds. By default it has them all. */
  alone?: 'Flux' | 'Argo CD'
  /** What the log, the summary, the comment and the document must each say. */
  says?: string[]
  script(names: Names): Script
}

export interface Backend {
  addNamespace(name: string): Promise<void>
  apply(change: Change): Promise<void>
  read(object: Manifest): Promise<Manifest | undefined>
  /** Its one context is named `lab`. */
  kubeconfig(role?: Rule[]): Promise<string>
  stop(): Promise<void>
}

export const RECONCILE_ANNOTATION = 'reconcile.fluxcd.io/requestedAt'

export function isRemoval(change: Change): change is {removed: Manifest} {
  return 'removed' in change
}

export function customKindsOf({flux, alone}: Pick<Scenario, 'flux' | 'alone'>): ServedKind[] {
  if (alone === 'Argo CD') return ARGO_CD_KINDS
  return alone === 'Flux' ? fluxKinds(flux) : allCustomKinds(flux)
}

export function isAskedToReconcile(object: Manifest | undefined, annotation = RECONCILE_ANNOTATION): boolean {
  return Boolean(object?.metadata.annotations?.[annotation])
}

export async function applyAll(backend: Backend, changes: readonly Change[]): Promise<void> {
  for (const change of changes) await backend.apply(change)
}

let namesGiven = 0

export function freshNames(): Names {
  const id = String(++namesGiven).padStart(3, '0')
  return {name: `web-${id}`, namespace: `apps-${id}`, otherNamespace: `edge-${id}`}
}
