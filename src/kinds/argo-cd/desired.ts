import {fetching, idOf, type Context} from '../../judge/api/index.js'
import type {RevisionTarget} from '../../model/goal.js'
import {shortCommit} from '../../model/words.js'
import {desiredCommit, type Desired} from '../common/desired.js'
import {commitIn, isRepository, leadsElsewhere, shortRevision} from '../common/git.js'
import {REFRESH_STEP} from './refresh.js'
import {revisionsOf, sameRevisions, sourcesOf, type Application} from './resource.js'
import {gitRefOf, typeOf} from './sources.js'
import {comparedRevisions} from './status.js'

// By default Argo CD polls within three minutes, and its repository server caches for three more.
const LOOKS_WITHIN_MS = 360_000

/** What an Application has to sync. Revisions come as lists, with one for each source. */
export interface DesiredSync extends Desired<readonly string[]> {
  /** The place of the source that reports speak of. */
  index: number
  /** Set when only a sync can bring what is lacking, or show that it never comes. */
  syncWillTell?: boolean
  /** The version or commit that these stand for. */
  name(revisions: readonly string[]): string
  /** Where the Application's own status does not tell. */
  running?: string
}

/** Whatever Argo CD resolved its sources to. */
export function syncOfSpec(application: Application): DesiredSync {
  return {
    index: 0,
    accepts: revisions => sameRevisions(revisions, comparedRevisions(application)),
    later: () => undefined,
    name: ([revision]) => shortRevision(revision)
  }
}

/** The places of the sources that are in this repository. */
export function placesIn({spec}: Application, repository: string): number[] {
  return sourcesOf(spec).flatMap((source, index) =>
    typeOf(source) === 'git' && isRepository(source.repoURL, repository) ? [index] : []
  )
}

/** Every source in this repository has to have the commit, except those that lead elsewhere. Throws Unavailable. */
export function syncOfCommit(application: Application, revision: RevisionTarget, context: Context): DesiredSync {
  const desired = desiredCommit(revision, context.view)
  const compared = comparedRevisions(application)
  const places = placesIn(application, revision.repository).map(index => {
    const ref = gitRefOf(sourcesOf(application.spec)[index] ?? {})
    const source = {id: idOf(application, index), intervalMs: LOOKS_WITHIN_MS}
    const has = desired.accepts(compared[index])
    return {index, has, elsewhere: has ? undefined : leadsElsewhere(ref, source, revision, context)}
  })
  const following = places.filter(({elsewhere}) => !elsewhere)
  const behind = following.find(({has}) => !has)
  const {index = 0, elsewhere} = behind ?? following[0] ?? places[0] ?? {}
  const held = shortRevision(revisionsOf(application.status?.sync)[index])
  const commit = `commit ${shortCommit(revision.commit)}`
  return {
    index,
    lacking: behind ? fetching(`Argo CD still sees ${held}, not ${commit}`, REFRESH_STEP) : elsewhere,
    accepts: revisions => following.every(place => desired.accepts(revisions[place.index])),
    later: revisions =>
      following.some(place => commitIn(revisions[place.index]) === revision.commit)
        ? undefined
        : desired.later(revisions[index]),
    name: revisions => shortRevision(revisions[index])
  }
}
