import {shortCommit} from '../../../model/words.js'
import type {Context} from '../../context.js'
import {commitIn, hasCommit, isThisRepository, laterCommit, leadsElsewhere, shortRevision} from '../git.js'
import {fetching, type Standing} from '../kind.js'
import {REFRESH_STEP} from './refresh.js'
import {revisionsOf, sameRevisions, sourcesOf, type Application} from './resource.js'
import {gitRefOf, typeOf} from './sources.js'
import {comparedRevisions} from './status.js'

// By default Argo CD polls within three minutes, and its repository server caches for three more.
const LOOKS_WITHIN_MS = 360_000

/** What an Application has to sync. Revisions come as lists, with one for each source. */
export interface Aim {
  /** The place of the source that reports speak of. */
  index: number
  /** Why the revisions last compared will not do, for now or for good. */
  lacking?: Standing
  /** Set when only a sync can bring what is lacking, or show that it never comes. */
  syncWillTell?: boolean
  /** Whether these are what is awaited, or as good. */
  accepts(revisions: readonly string[]): boolean
  /** Set for those that are accepted, but whose failures are not those of what is awaited. */
  excuse(revisions: readonly string[]): string | undefined
  /** The version or commit that these stand for. */
  name(revisions: readonly string[]): string
  /** Where the Application's own status does not tell. */
  running?: string
}

/** Whatever Argo CD resolved its sources to. */
export function aimAtSpec(application: Application): Aim {
  return {
    index: 0,
    accepts: revisions => sameRevisions(revisions, comparedRevisions(application)),
    excuse: () => undefined,
    name: ([revision]) => shortRevision(revision)
  }
}

/** The places of the sources that are in the revision's repository. */
export function placesInRepository({spec}: Application, context: Context): number[] {
  return sourcesOf(spec).flatMap((source, index) =>
    typeOf(source) === 'git' && isThisRepository(source.repoURL, context) ? [index] : []
  )
}

/** Every source in this repository has to have the commit, except those that lead elsewhere. Throws Unavailable. */
export function aimAtCommit(application: Application, context: Context): Aim {
  const compared = comparedRevisions(application)
  const places = placesInRepository(application, context).map(index => {
    const ref = gitRefOf(sourcesOf(application.spec)[index] ?? {})
    const source = {id: `${application.metadata.uid ?? ''} ${index}`, intervalMs: LOOKS_WITHIN_MS}
    const has = hasCommit(compared[index], context)
    return {index, has, elsewhere: has ? undefined : leadsElsewhere(ref, source, context)}
  })
  const following = places.filter(({elsewhere}) => !elsewhere)
  const behind = following.find(({has}) => !has)
  const {index = 0, elsewhere} = behind ?? following[0] ?? places[0] ?? {}
  const held = shortRevision(revisionsOf(application.status?.sync)[index])
  const commit = `commit ${shortCommit(context.goal.revision)}`
  return {
    index,
    lacking: behind ? fetching(`Argo CD still sees ${held}, not ${commit}`, REFRESH_STEP) : elsewhere,
    accepts: revisions => following.every(place => hasCommit(revisions[place.index], context)),
    excuse: revisions =>
      following.some(place => commitIn(revisions[place.index]) === context.goal.revision)
        ? undefined
        : laterCommit(revisions[index], context),
    name: revisions => shortRevision(revisions[index])
  }
}
