import type {ObjectRef, Resource} from '../model/kubernetes.js'
import {parseTag} from '../versions/version.js'
import {BadValue, quote} from './text.js'

export interface NamedKind {
  resource: Pick<Resource, 'group' | 'kind' | 'plural'>
  shortNames?: readonly string[]
}

const LONGEST_NAME = 253
const NAMESPACE = /^[a-z\d]([a-z\d-]{0,61}[a-z\d])?$/
const OBJECT_NAME_PART = /^[a-z\d]([a-z\d-]*[a-z\d])?$/
const CHART = /^[a-z\d]([\w.-]*[a-z\d])?$/i
// Wide enough for the context names that EKS, GKE, OpenShift and kubeadm write.
const INSTALLATION = /^[\p{L}\p{N}_][\p{L}\p{M}\p{N}_.:@/+-]*$/u

export function parseInstallation(entry: string, shown: string): string {
  if (entry.length <= LONGEST_NAME && INSTALLATION.test(entry)) return entry
  throw new BadValue(`${shown} is not a cluster's name. Use up to ${LONGEST_NAME} letters, digits and . _ - : @ / +`)
}

export function parseNamespace(entry: string, shown: string): string {
  if (NAMESPACE.test(entry)) return entry
  if (entry === '*') throw new BadValue('takes no wildcard. Leave it empty to search all namespaces.')
  throw new BadValue(`${shown} is not a namespace, which has up to 63 lower-case letters, digits and hyphens.`)
}

export function isChartName(name: string): boolean {
  return name.length <= LONGEST_NAME && CHART.test(name)
}

/** A chart's name, from the name itself, its directory, its package or its `oci://` address. */
export function parseChart(entry: string, shown: string): string {
  const segments = entry.split(/[/\\]/).filter(segment => segment !== '' && segment !== 'Chart.yaml')
  const last = segments.at(-1) ?? ''
  const untagged = /^oci:/i.test(entry) && segments.length > 2 ? last.replace(/[:@].*/, '') : last
  const name = untagged.endsWith('.tgz') ? (parseTag(untagged.slice(0, -'.tgz'.length))?.chart ?? '') : untagged
  if (isChartName(name)) return name
  throw new BadValue(`${shown} is not a chart's name. Write the name in its Chart.yaml, such as my-app.`)
}

export function parseWorkload(entry: string, shown: string, kinds: readonly NamedKind[]): ObjectRef {
  const parts = entry.split('/')
  const [spelling = '', namespace = '', name = ''] = parts
  if (parts.length !== 3 || parts.includes('')) {
    throw new BadValue(`${shown} is not Kind/namespace/name. Write it like Deployment/shop/web.`)
  }
  const resource = kinds.find(candidate => isSpellingOf(candidate, spelling))?.resource
  if (!resource) {
    const known = kinds.map(candidate => candidate.resource.kind).join(', ')
    throw new BadValue(`${quote(spelling, `the kind of ${shown}`)} is not a known kind. Use one of ${known}.`)
  }
  parseNamespace(namespace, `the second part of ${shown}`)
  if (name.length > LONGEST_NAME || !name.split('.').every(part => OBJECT_NAME_PART.test(part))) {
    throw new BadValue(`the last part of ${shown} is not a name, which has lower-case letters, digits, - and dots.`)
  }
  return {group: resource.group, kind: resource.kind, namespace, name}
}

/** As kubectl reads it: `deploy`, `Deployment`, `deployments.apps` or `deployments.v1.apps`. */
function isSpellingOf({resource: {kind, plural, group}, shortNames = []}: NamedKind, spelling: string): boolean {
  const [word = '', ...qualifier] = spelling.toLowerCase().split('.')
  const inGroup = qualifier.length === 0 || qualifier.join('.').replace(/^v\d\w*\./, '') === group
  return inGroup && [kind.toLowerCase(), plural, ...shortNames].includes(word)
}
