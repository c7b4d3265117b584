import {Unavailable, unlessForbidden, type Context, type View} from '../../judge/api/index.js'
import type {RevisionTarget} from '../../model/goal.js'
import {defineResource, type KubeObject} from '../../model/kubernetes.js'
import {pick} from '../../model/trim.js'
import {shortCommit} from '../../model/words.js'
import {isRepository} from '../common/git.js'
import type {Sync} from './operation.js'
import {sourcesOf, type Application, type ApplicationSource} from './resource.js'
import {typeOf} from './sources.js'
import {comparedRevisions, syncedRevisions, syncsByItself} from './status.js'
import {homeOf} from './tracking.js'

const GENERATE_PATHS = 'argocd.argoproj.io/manifest-generate-paths'

interface AppProject extends KubeObject {
  spec?: {syncWindows?: unknown[]}
}

export const projects = defineResource<AppProject>('AppProject', 'appprojects.argoproj.io', ['v1alpha1'], ({spec}) => ({
  spec: pick(spec, 'syncWindows')
}))

/**
 * Whether the commits since the last sync leave the paths of `manifest-generate-paths` alone. Argo CD then starts no
 * sync, even if the Application has drifted. Throws Unavailable.
 */
export function needsNoSync(
  application: Application,
  sync: Sync | undefined,
  revision: RevisionTarget | undefined,
  context: Context
): boolean {
  const [synced, compared] = [syncedRevisions(application), comparedRevisions(application)]
  if (!hasGeneratePaths(application) || sync?.outcome !== 'succeeded' || synced.length === 0) return false
  const untouched = sourcesOf(application.spec).map((source, index) => {
    const [from = '', to = ''] = [synced[index], compared[index]]
    if (from === to || typeOf(source) !== 'git') return from === to
    const isOurs = revision && isRepository(source.repoURL, revision.repository)
    return isOurs ? leavesAlone(application, source, {from, to}, context.view) : undefined
  })
  return !untouched.includes(false) && (untouched.every(Boolean) || hasDeclined(application, context))
}

export function hasGeneratePaths({metadata}: Application): boolean {
  return Boolean(metadata.annotations?.[GENERATE_PATHS])
}

/** For two commits of the workflow's repository. Undefined where GitHub does not tell. Throws Unavailable. */
export function leavesAlone(
  {metadata}: Application,
  {path = ''}: ApplicationSource,
  {from, to}: {from: string; to: string},
  view: View
): boolean | undefined {
  const subject = `which files have changed since ${shortCommit(from)}`
  const since = view.lookUp({type: 'commitsSince', commit: from, until: to, subject})?.[0]?.sha
  const files = since && view.lookUp({type: 'changedFiles', commit: to, since, subject})
  if (!files) return undefined
  const patterns = (metadata.annotations?.[GENERATE_PATHS] ?? '').split(';').map(each => each.trim())
  return !patterns.filter(Boolean).some(pattern => files.some(file => mayMatch(resolve(path, pattern), file)))
}

/** From the repository's root. A pattern without a leading slash is relative to the source's folder. */
function resolve(folder: string, pattern: string): string {
  const segments: string[] = []
  for (const segment of (pattern.startsWith('/') ? pattern : `${folder}/${pattern}`).split('/')) {
    if (segment === '..') segments.pop()
    else if (segment !== '' && segment !== '.') segments.push(segment)
  }
  return segments.join('/')
}

/** Errs towards a match: all that follows a wildcard is taken to fit. */
function mayMatch(pattern: string, file: string): boolean {
  const [start = ''] = pattern.split(/[*?[]/)
  return start === pattern ? `${file}/`.startsWith(pattern && `${pattern}/`) : file.startsWith(start)
}

/**
 * Auto-sync writes its operation before the comparison that set it off. So where there is none, it has seen no change,
 * unless something else holds it back: a sync by hand that it takes for its own, an error, or a sync window.
 */
function hasDeclined(application: Application, {view}: Context): boolean {
  const {spec, status} = application
  const {sync, initiatedBy} = status?.operationState?.operation ?? {}
  const isMisled = !initiatedBy?.automated && Boolean(sync?.dryRun || sync?.resources?.length)
  if (!syncsByItself(application) || isMisled || status?.conditions?.some(({type}) => type === 'SyncError'))
    return false
  const project = unlessForbidden(() => view.get(projects, homeOf(application), spec.project ?? 'default'))
  return project !== undefined && !(project instanceof Unavailable) && !project.spec?.syncWindows?.length
}
