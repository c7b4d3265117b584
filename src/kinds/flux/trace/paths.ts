// Which of a commit's files are part of what a source's reader builds.
import type {Context} from '../../../judge/api/index.js'
import type {RevisionTarget} from '../../../model/goal.js'
import {shortCommit} from '../../../model/words.js'
import type {Source} from '../sources.js'
import type {Lineage} from './lineage.js'

// At a repository's root a chart lies among everything else, so only what Helm gives a meaning to counts.
const OF_HELM = /^(?:(?:Chart|requirements)\.(?:yaml|lock)$|values\.yaml$|(?:templates|charts|crds|files)\/)/
// Kept beside a chart, but never rendered. Other values count only where `valuesFiles` names them.
const INERT = [
  /^[^/]*\.md(?:\.gotmpl)?$|^(?:README|LICENSE|OWNERS|CHANGELOG)[^/]*$|^\.|^(?:ci|docs|examples|tests)\//,
  /^templates\/(?:NOTES\.txt$|tests\/)|^kustomization\.yaml$|^values\.schema\.json$/,
  /^(?:values[-._/].+|[^/]+[-._]values)\.ya?ml$/
]

/**
 * The files that differ between the commit before the awaited one and `until`, by their paths in the source's artifact.
 * Null where that cannot be told. Throws Unavailable.
 */
export function changedIn(
  lineage: Lineage,
  until: string,
  revision: RevisionTarget,
  context: Context
): string[] | null {
  if (lineage.via === 'checkout' || lineage.via === 'mirror') {
    const since = until === revision.commit ? {} : {since: revision.commit}
    const subject = `which files commit ${shortCommit(revision.commit)} changed`
    return context.view.lookUp({type: 'changedFiles', commit: until, ...since, subject})
  }
  if (lineage.via !== 'include') return null
  const lists = (lineage.source.spec.include ?? []).map(({repository: {name}, fromPath = '', toPath = name}) => {
    const input = lineage.inputs.find(({source}) => source.metadata.name === name)
    const files = input ? changedIn(input, until, revision, context) : []
    return files && below(fromPath, files).map(file => plain(`${toPath}/${file}`))
  })
  return lists.every(list => list !== null) ? lists.flat() : null
}

/** The files in a folder, by their paths from there. */
export function below(folder: string, files: readonly string[]): string[] {
  const prefix = isRoot(folder) ? '' : `${plain(folder)}/`
  return files.filter(file => file.startsWith(prefix)).map(file => file.slice(prefix.length))
}

export function isRoot(folder: string): boolean {
  return plain(folder) === ''
}

/** Those of the files that go into the chart which a HelmChart builds. */
export function partsOfChart({spec: {chart = '', valuesFiles = []}}: Source, files: readonly string[]): string[] {
  const named = [chart, ...valuesFiles].map(plain)
  const isRendered = (file: string): boolean =>
    // `valuesFiles` take the place of the chart's own values.
    !(file === 'values.yaml' && valuesFiles.length > 0) &&
    (!isRoot(chart) || OF_HELM.test(file)) &&
    !INERT.some(pattern => pattern.test(file))
  return files.filter(file => named.includes(file) || below(chart, [file]).some(isRendered))
}

/** The file that has the chart's version. */
export function versionFileOf({spec: {chart = ''}}: Source): string {
  return plain(chart.endsWith('.tgz') ? chart : `${chart}/Chart.yaml`)
}

function plain(path: string): string {
  const segments: string[] = []
  for (const segment of path.split('/')) {
    if (segment === '..') segments.pop()
    else if (segment !== '' && segment !== '.') segments.push(segment)
  }
  return segments.join('/')
}
