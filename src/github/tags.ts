import type {GitHub} from './api.js'
import type {Data, Rest} from './octokit.js'
import {listAll, pages} from './pages.js'
import {isRefName, unlessAbsent} from './refs.js'

const TAG_PREFIX = 'refs/tags/'
// A tag of a tag is rare, and a longer chain is no release.
const DEEPEST_TAG_CHAIN = 8
// Beyond this many annotated tags, pages of a hundred are cheaper than a request for each.
const MOST_TAGS_FOLLOWED_SINGLY = 5
// Each chart costs two requests, and the charts of one release share a commit.
const MOST_CHARTS_TRIED = 10

type TagRef = Data<Rest['git']['getRef']>

// A tag object never changes, so what it leads to is asked once. Empty when that is no commit.
const followedTags = new WeakMap<GitHub, Map<string, string>>()

function followedBy(github: GitHub): Map<string, string> {
  const followed = followedTags.get(github) ?? new Map<string, string>()
  followedTags.set(github, followed)
  return followed
}

/** The commit of a lightweight or annotated tag. */
export async function commitOfTag(github: GitHub, tag: string, signal?: AbortSignal): Promise<string | undefined> {
  if (!isRefName(tag)) return undefined
  const ref = await unlessAbsent(github.rest.git.getRef({...github.repo(signal), ref: `tags/${tag}`}))
  return (ref && (await commitOf(github, ref.data.object, signal))) || undefined
}

/** The given tag, else the first that exists of `v1.2.3`, `1.2.3`, `<chart>-1.2.3` and `<chart>-v1.2.3`. */
export async function findVersionTag(
  github: GitHub,
  {tag, version, charts}: {tag: string; version: string; charts: readonly string[]},
  signal?: AbortSignal
): Promise<{tag: string; sha: string} | undefined> {
  const sha = await commitOfTag(github, tag, signal)
  if (sha) return {tag, sha}
  const plain = [`v${version}`, version]
  // `v1.2.3` may be just a way to write the version. `chart-1.2.3` means that tag and no other.
  if (!version || (tag && !plain.includes(tag))) return undefined
  const ofCharts = charts.slice(0, MOST_CHARTS_TRIED).flatMap(chart => [`${chart}-${version}`, `${chart}-v${version}`])
  const names = [...plain, ...ofCharts].filter(name => name !== tag)
  const answers = await Promise.allSettled(
    names.map(async name => ({tag: name, sha: (await commitOfTag(github, name, signal)) ?? ''}))
  )
  for (const answer of answers) {
    if (answer.status === 'rejected') throw answer.reason
    if (answer.value.sha) return answer.value
  }
  return undefined
}

/** The tags on a commit. After the first call, it is one free request while no tag changes, however many there are. */
export async function tagsAt(github: GitHub, sha: string, signal?: AbortSignal): Promise<string[]> {
  // This listing has no pages: https://github.com/github/docs/issues/3863
  const listed = await unlessAbsent(github.rest.git.listMatchingRefs({...github.repo(signal), ref: 'tags'}))
  if (!listed) {
    const tags = await listAll(page => github.rest.repos.listTags({...github.repo(signal), ...page}))
    return tags.filter(({commit}) => commit.sha === sha.toLowerCase()).map(({name}) => name)
  }
  const refs = listed.data.filter(({ref}) => ref.startsWith(TAG_PREFIX))
  await followInBulk(github, refs, signal)
  const names: string[] = []
  for (const {ref, object} of refs) {
    if ((await commitOf(github, object, signal)) === sha.toLowerCase()) names.push(ref.slice(TAG_PREFIX.length))
  }
  return names
}

/** The list of refs is complete but stops at tag objects. The list of tags names commits but is paged. */
async function followInBulk(github: GitHub, refs: readonly TagRef[], signal?: AbortSignal): Promise<void> {
  const followed = followedBy(github)
  const unknown = new Map(
    refs.filter(({object}) => object.type === 'tag' && !followed.has(object.sha)).map(ref => [ref.ref, ref.object.sha])
  )
  if (unknown.size <= MOST_TAGS_FOLLOWED_SINGLY) return
  const listing = pages(
    page => github.rest.repos.listTags({...github.repo(signal), ...page}),
    tags => tags
  )
  for await (const tags of listing) {
    for (const {name, commit} of tags) {
      const tagObject = unknown.get(TAG_PREFIX + name)
      if (tagObject) followed.set(tagObject, commit.sha)
      unknown.delete(TAG_PREFIX + name)
    }
    if (unknown.size === 0) return
  }
}

async function commitOf(github: GitHub, object: TagRef['object'], signal?: AbortSignal, depth = 0): Promise<string> {
  if (object.type === 'commit') return object.sha
  if (object.type !== 'tag' || depth === DEEPEST_TAG_CHAIN) return ''
  const followed = followedBy(github)
  let commit = followed.get(object.sha)
  if (commit === undefined) {
    const {data: tag} = await github.rest.git.getTag({...github.repo(signal), tag_sha: object.sha})
    commit = await commitOf(github, tag.object, signal, depth + 1)
    followed.set(object.sha, commit)
  }
  return commit
}
