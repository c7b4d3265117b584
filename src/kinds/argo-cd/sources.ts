import {lastSegment} from '../../judge/api/index.js'
import {bareVersion, isVersion} from '../../versions/version.js'
import {repositoryAddress, shortRefName, type GitRef} from '../common/git.js'
import {selectorOfRef, type VersionSelector} from '../common/version-selector.js'
import {sourcesOf, type Application, type ApplicationSource} from './resource.js'

const SHORT_VERSION = /^v?\d+(?:\.\d+)?$/
const CONSTRAINT = /[*^~<>=|, ]|^v?\d+(?:\.\d+)?\.x/i

export function typeOf({chart, repoURL = ''}: ApplicationSource): 'helm' | 'oci' | 'git' {
  return repoURL.startsWith('oci://') ? 'oci' : chart ? 'helm' : 'git'
}

/** Argo CD takes `1.2` for a pin and reports it as it is, but Helm or a floating tag makes any 1.2.x of it. */
export function isShortVersion(source: ApplicationSource): boolean {
  return typeOf(source) !== 'git' && SHORT_VERSION.test(source.targetRevision ?? '')
}

/** Whether the source's revisions are chart versions. */
export function resolvesToVersion(source: ApplicationSource): boolean {
  return typeOf(source) === 'helm' && !isShortVersion(source)
}

/** Whether the source at this place renders a chart from Git, or may turn out to. One without a path only lends files. */
export function mayBeChartInGit({spec, status}: Application, index: number): boolean {
  const source = sourcesOf(spec)[index]
  const tool = spec.sources?.length ? status?.sourceTypes?.[index] : status?.sourceType
  return source?.path !== undefined && typeOf(source) === 'git' && (!tool || tool === 'Helm')
}

/** For each source, what its chart is called, or empty. For OCI and Git that is only a convention. */
export function chartNamesOf(application: Application): string[] {
  return sourcesOf(application.spec).map((source, index) => {
    const {chart, path = '', repoURL = ''} = source
    if (typeOf(source) === 'git' && !mayBeChartInGit(application, index)) return ''
    const folder = lastSegment(path)
    return lastSegment(chart || (folder && folder !== '.' ? folder : repositoryAddress(repoURL)))
  })
}

/** Without the credentials that a URL may hold. */
export function describeSource({repoURL = '', chart, path}: ApplicationSource): string {
  const part = chart || (path === '.' ? '' : path)
  return `${repositoryAddress(repoURL)}${part ? ` (${part})` : ''}`
}

export function gitRefOf({targetRevision}: ApplicationSource): GitRef {
  const name = targetRevision || 'HEAD'
  if (/^[\da-f]{7,40}$/i.test(name)) return {type: 'fixed', name, follows: `commit ${name}`}
  if (CONSTRAINT.test(name)) return {type: 'range', name, follows: `Git tags ${name}`}
  const isTag = name.startsWith('refs/tags/') || isVersion(name)
  return {type: isTag ? 'fixed' : 'moving', name: shortRefName(name), follows: `${isTag ? 'tag' : 'ref'} ${name}`}
}

export function selectorOf(source: ApplicationSource): VersionSelector {
  if (typeOf(source) === 'git') return selectorOfRef(gitRefOf(source))
  const asked = source.targetRevision ?? ''
  if (isVersion(asked)) return {type: 'pin', version: bareVersion(asked), follows: `version ${asked}`}
  if (isShortVersion(source)) return {type: 'range', range: `${asked}.x`, follows: `version ${asked}`}
  if (asked.startsWith('sha256:')) return {type: 'fixed', follows: `digest ${asked}`}
  if (typeOf(source) === 'oci' && !CONSTRAINT.test(asked)) return {type: 'moving', follows: `tag ${asked || 'latest'}`}
  return {type: 'range', range: asked || '*', follows: `semver ${asked || '*'}`}
}
