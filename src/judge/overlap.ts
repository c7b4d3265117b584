import {describe} from '../model/words.js'
import type {Context} from './context.js'
import {isOfKind, type DeployerKind, type Match} from './deployers/kind.js'
import type {Entry} from './entry.js'
import {refOf} from './objects.js'
import {attempt, Unavailable} from './view.js'

export interface Found {
  kind: DeployerKind
  match: Match
}

/** The deployers of one repository often apply each other. All are named `Kind namespace/name`. */
export interface Overlap {
  /** Those that have an entry of their own, and so are left out of another's workloads. */
  listed: ReadonlySet<string>
  /** Those that do not follow the revision. If another applies them, they are its workloads instead. */
  astray: ReadonlySet<string>
  /** For those whose spec the revision may yet change: why a failure does not count so far. */
  excuses: ReadonlyMap<string, string>
}

export function findOverlap(found: readonly Found[], context: Context): Overlap {
  const overlap = {listed: new Set<string>(), astray: new Set<string>(), excuses: new Map<string, string>()}
  const ofRevision = found.filter(({match}) => match.wanted.type === 'revision')
  const resources = [...new Set(ofRevision.map(({kind}) => kind.resource))]
  for (const {kind, match} of ofRevision) {
    const name = describe(refOf(kind.resource, match.object))
    const own = attempt(() => kind.judge(match, context))
    const known = own instanceof Unavailable ? undefined : own
    overlap[known?.state === 'not_following' ? 'astray' : 'listed'].add(name)
    if (known?.state !== 'progressing' || known.contents.holds !== 'previous' || known.contents.elsewhere) continue
    for (const child of known.contents.inventory) {
      if (describe(child) === name || !resources.some(resource => isOfKind(child, resource))) continue
      overlap.excuses.set(describe(child), `${name} has yet to apply the commit, which may mend that`)
    }
  }
  return overlap
}

export function withoutRepeats(entries: readonly Entry[], {astray}: Overlap): readonly Entry[] {
  if (astray.size === 0) return entries
  const nested = new Set(entries.flatMap(({report}) => report.workloads.map(describe)))
  return entries.filter(({report}) => !astray.has(describe(report)) || !nested.has(describe(report)))
}
