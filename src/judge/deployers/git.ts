import {shortCommit} from '../../model/words.js'
import type {Context} from '../context.js'
import type {Standing} from './kind.js'
import {notFollowing} from './selector.js'

/** What a source follows in its repository. */
export interface GitRef {
  /** `fixed` is a commit or tag, `moving` a branch or what may be one, `range` a range of tags. */
  type: 'fixed' | 'moving' | 'range'
  /** As GitHub knows it. */
  name: string
  /** As reports show it. */
  follows: string
}

const URL_FORM = /^[a-z+]+:\/\/(?:[^/]*@)?([^/:]+)(?::\d+(?=\/|$))?:?(.*)$/i
// `user@host:path`, which has no port.
const SCP_FORM = /^(?:[^/]*@)?([^/:]+):?(.*)$/

/** `host/owner/name`: without scheme, credentials, port or `.git`. */
export function repositoryAddress(url: string): string {
  const [, host = '', path = ''] = URL_FORM.exec(url.trim()) ?? SCP_FORM.exec(url.trim()) ?? []
  const segments = [host.replace(/^(?:ssh|www)\./i, ''), ...path.split('/')]
  return segments
    .filter(Boolean)
    .join('/')
    .replace(/\.git$/i, '')
}

export function isThisRepository(url: string | undefined, {goal}: Context): boolean {
  const address = repositoryAddress(url ?? '').toLowerCase()
  return address !== '' && address === repositoryAddress(goal.repositoryUrl).toLowerCase()
}

export function shortRefName(name: string): string {
  return name.replace(/^refs\/(?:heads|tags)\//, '')
}

/** The hash in a revision as Flux or Argo CD writes it; empty where it names no commit. */
export function commitIn(revision: string | undefined): string {
  return /(?:^|sha1:|\/)([\da-f]{40})$/.exec(revision ?? '')?.[1] ?? ''
}

/** A commit by its short hash; any other revision without its digest. */
export function shortRevision(revision: string | undefined = ''): string {
  return shortCommit(commitIn(revision)) || revision.replace(/@sha\d+:.*|(?<=^sha\d+:[\da-f]{12}).*/, '')
}

/** Whether the revision is the awaited commit or descends from it. Throws Unavailable. */
export function hasCommit(revision: string | undefined, {view, goal}: Context): boolean {
  const commit = commitIn(revision)
  return commit !== '' && (commit === goal.revision || view.containsRevision(commit))
}

/** The excuse for a failure under a commit that only contains the awaited one. Throws Unavailable. */
export function laterCommit(revision: string | undefined, context: Context): string | undefined {
  const {goal} = context
  if (commitIn(revision) === goal.revision || !hasCommit(revision, context)) return undefined
  return `under the later commit ${shortRevision(revision)}, which is not held against ${shortCommit(goal.revision)}`
}

/**
 * Why a source that lacks the awaited commit will not get it; undefined when it is merely behind. The cluster shows
 * both alike, so GitHub is asked what the ref holds. Throws Unavailable.
 */
export function leadsElsewhere(
  ref: GitRef,
  source: {id: string; intervalMs: number},
  {view, goal}: Context
): Standing | undefined {
  const commit = `commit ${shortCommit(goal.revision)}`
  if (ref.type === 'range') {
    // A range names nothing to ask about, so the source gets the time to look for a new tag once.
    const patienceMs = Math.min(source.intervalMs, goal.followTimeoutMs, goal.timeoutMs / 2)
    if (!view.heldFor(`no tag for ${source.id} in ${ref.name}`, patienceMs)) return undefined
    return notFollowing(`follows ${ref.follows}, and has found none that contains ${commit}`, 'Tag the commit.')
  }
  if (view.containsRevision(ref.name)) return undefined
  return ref.type === 'fixed'
    ? notFollowing(`is pinned to ${ref.follows}, which does not contain ${commit}`, `Move the pin to ${commit}.`)
    : notFollowing(`follows ${ref.follows}, which does not contain ${commit}`, `Bring ${commit} to ${ref.name}.`)
}
