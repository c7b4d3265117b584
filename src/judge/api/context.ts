import type {Policy, Selection} from '../../model/goal.js'
import type {KubeObject} from '../../model/kubernetes.js'
import type {Memory} from './memory.js'
import type {Registry} from './registry.js'
import type {Remarks} from './remarks.js'
import {attempt, Unavailable} from './unavailable.js'
import type {View} from './view.js'

/** What every judge is given. What is awaited is not here: it comes down with each object. */
export interface Context {
  view: View
  memory: Memory
  remarks: Remarks
  kinds: Registry
  selection: Selection
  policy: Policy
}

/** The namespaces to search; undefined stands for all of them. */
export function searchScopes({namespaces}: Selection, alsoIn: readonly string[] = []): (string | undefined)[] {
  return namespaces.length === 0 ? [undefined] : [...new Set([...namespaces, ...alsoIn])]
}

/** Reads what only explains or cross-checks. Undefined when it cannot be had, with a warning if that is for good. */
export function optional<T>({remarks}: Context, purpose: string, read: () => T, judged?: KubeObject): T | undefined {
  const result = attempt(read, judged)
  if (!(result instanceof Unavailable)) return result
  if (result.why === 'forbidden' || result.why === 'malformed') remarks.warn(`${result.message}, so ${purpose}`)
  return undefined
}
