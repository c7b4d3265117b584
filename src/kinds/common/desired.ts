import type {Later, Status, View} from '../../judge/api/index.js'
import type {RevisionTarget} from '../../model/goal.js'
import {sameVersion} from '../../versions/version.js'
import {commitIn, contains} from './git.js'
import {countsAs, exclusion, type VersionSelector} from './version-selector.js'

/** Which revisions of its source a deployer has to have applied. `Revision` is however that deployer writes one. */
export interface Desired<Revision = string | undefined> {
  /** Why the source does not offer one, for now or for good. */
  lacking?: Status
  /** Whether it is what is awaited, or as good. */
  accepts(revision: Revision): boolean
  /** Set for one that is accepted only because it includes what is awaited. */
  later(revision: Revision): Later | undefined
}

export function desiredCommit({commit: awaited}: RevisionTarget, view: View): Desired {
  const accepts = (revision: string | undefined): boolean => {
    const commit = commitIn(revision)
    return commit !== '' && (commit === awaited || contains(commit, awaited, view))
  }
  return {
    accepts,
    later: revision => (commitIn(revision) !== awaited && accepts(revision) ? {commit: commitIn(revision)} : undefined)
  }
}

export function desiredVersion(version: string, selector: VersionSelector): Desired<string> {
  return {
    lacking: exclusion(selector, version),
    accepts: other => sameVersion(other, version) || countsAs(other, version, selector),
    later: other => (countsAs(other, version, selector) ? {version: other} : undefined)
  }
}
