import type {ReleaseReport} from '../../model/document.js'
import {count, shortCommit} from '../../model/words.js'
import {joined, ticked} from '../text.js'
import {blocks, folded, ICONS, prose, table} from './markdown.js'

/** The tag and the published charts: in the open while any is missing, else folded. Empty without artifacts. */
export function releaseSection({artifacts}: ReleaseReport): string {
  const rows = artifacts.map(({kind, reference, digest, state}) => [
    `${ICONS[state === 'available' ? 'good' : 'busy']}&nbsp;${prose(joined(' ', [kind, ticked(reference)]))}`,
    state === 'available' ? 'published' : 'not published',
    prose(ticked(digest))
  ])
  const listed = table(['Artifact', 'State', 'Digest'], rows)
  const allThere = artifacts.every(({state}) => state === 'available')
  return allThere
    ? folded(`${count(artifacts.length, 'artifact')} published`, listed)
    : blocks(['#### Release', listed])
}

/** `tag v1.2.0 at 4f2a9c1 of acme/shop`. */
export function releaseWords({repository, tag, sha}: ReleaseReport): string {
  const release = joined(' at ', [ticked(tag), ticked(shortCommit(sha))])
  return release && joined(' ', [repository, release])
}
