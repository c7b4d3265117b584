import {describe} from '../model/words.js'
import {phaseOf} from './blame.js'
import type {Context} from './context.js'
import {follows, isOfKind, type DeployerJudgement, type DeployerKind, type Match} from './deployers/kind.js'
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
  /** For those that another one applies: that one, and what it says of itself. */
  parents: ReadonlyMap<string, Judged>
}

interface Judged {
  name: string
  judgement: DeployerJudgement
}

/** Asks each deployer for its own word only. Its entry is judged afterwards, in the light of what the others said. */
export function findOverlap(found: readonly Found[], context: Context): Overlap {
  const overlap = {listed: new Set<string>(), astray: new Set<string>(), parents: new Map<string, Judged>()}
  const ofRevision = found.filter(({match}) => match.wanted.type === 'revision')
  const resources = [...new Set(ofRevision.map(({kind}) => kind.resource))]
  for (const {kind, match} of ofRevision) {
    const name = describe(refOf(kind.resource, match.object))
    const own = attempt(() => kind.judge(match, context))
    const judgement = own instanceof Unavailable ? undefined : own
    overlap[judgement?.state === 'not_following' ? 'astray' : 'listed'].add(name)
    if (!judgement || !follows(judgement) || judgement.contents.elsewhere) continue
    for (const child of judgement.contents.inventory) {
      const isDeployer = resources.some(resource => isOfKind(child, resource))
      if (isDeployer && describe(child) !== name) overlap.parents.set(describe(child), {name, judgement})
    }
  }
  return overlap
}

/** Why a deployer's failure does not count so far, if the revision may yet change its spec. */
export function excuseFor(name: string, {parents}: Overlap): string | undefined {
  const parent = parents.get(name)
  if (parent?.judgement.state !== 'progressing' || parent.judgement.contents.holds !== 'previous') return undefined
  return `${parent.name} has yet to apply the commit, which may mend that`
}

/** The phase of the deployers that apply this one, and have entries of their own. */
export function phaseAbove(name: string, {parents}: Overlap): string {
  const ancestors = new Set<Judged>()
  for (let next = parents.get(name); next && !ancestors.has(next); next = parents.get(next.name)) ancestors.add(next)
  return [...ancestors].map(({judgement}) => phaseOf(judgement)).join('')
}

export function withoutRepeats(entries: readonly Entry[], {astray}: Overlap): readonly Entry[] {
  if (astray.size === 0) return entries
  const nested = new Set(entries.flatMap(({report}) => report.workloads.map(describe)))
  return entries.filter(({report}) => !astray.has(describe(report)) || !nested.has(describe(report)))
}
