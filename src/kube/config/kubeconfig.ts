import {isRecord} from '../../model/json.js'
import type {Secrets} from '../../model/secrets.js'
import {decodeKubeconfig} from './decode.js'
import {KubeconfigError} from './error.js'
import {Fields} from './fields.js'
import {LARGEST_KUBECONFIG_BYTES, TOO_LARGE} from './files.js'
import {maskDocuments, maskLines} from './mask.js'
import {parseYaml} from './yaml.js'

/** One YAML document. An entry's fields are checked only when it is used. */
export interface Part {
  /** Relative paths start here. */
  directory: string
  currentContext: string
  clusters: Map<string, Fields>
  users: Map<string, Fields>
  contexts: Map<string, Fields>
}

/** One or more files. The first part to define a name wins, as in kubectl. */
export interface Kubeconfig {
  parts: Part[]
  /** What the user supplied and we had to leave out. The wanted context may have been in it. */
  omissions: string[]
}

export interface Origin {
  /** Opens error messages: `the input`, `the file /home/ci/config`. */
  subject: string
  directory: string
}

/** Reads any spelling of a kubeconfig, and registers its credentials even when it then throws. */
export function readKubeconfig(value: string, origin: Origin, secrets: Secrets): Kubeconfig {
  const {subject} = origin
  if (value.length > LARGEST_KUBECONFIG_BYTES) throw new KubeconfigError(`${subject} ${TOO_LARGE}.`)
  if (value.trim() === '') return {parts: [], omissions: []}
  const text = decodeKubeconfig(value)
  if (text === undefined) throw new KubeconfigError(`${subject} is not YAML, JSON or base64 of either.`)
  if (!value.includes(':')) secrets.add(value.replace(/\s/g, ''))

  let parsed
  try {
    parsed = parseYaml(text, subject)
  } finally {
    if (!parsed || parsed.repeatedKeyAt || !parsed.documents.every(isRecord)) maskLines(text, secrets)
  }
  maskDocuments(parsed.documents, secrets)
  return {
    parts: parsed.documents.map(document => partOf(document, origin)),
    omissions: parsed.repeatedKeyAt
      ? [`${subject} repeats a key (${parsed.repeatedKeyAt}), so only its last value counts`]
      : []
  }
}

export function partOf(document: unknown, {subject, directory}: Origin): Part {
  const fields = new Fields(document, subject)
  if (!['', 'Config'].includes(fields.text('kind'))) {
    throw new KubeconfigError(`${subject} is some other manifest: a kubeconfig has "kind: Config".`)
  }
  return {
    directory,
    currentContext: fields.text('current-context'),
    clusters: entriesOf(fields, 'cluster'),
    users: entriesOf(fields, 'user'),
    contexts: entriesOf(fields, 'context')
  }
}

function entriesOf(document: Fields, kind: string): Map<string, Fields> {
  const entries = new Map<string, Fields>()
  for (const item of document.children(`${kind}s`)) {
    const name = item.text('name')
    if (entries.has(name)) throw item.fault('name', 'is that of an earlier entry. Rename or remove one of them.')
    entries.set(name, new Fields(item.raw(kind), `${kind} "${name}"`))
  }
  return entries
}

export interface Entry {
  name: string
  fields: Fields
  part: Part
}

export function findEntry(
  config: Kubeconfig,
  list: 'clusters' | 'users' | 'contexts',
  name: string
): Entry | undefined {
  for (const part of config.parts) {
    const fields = part[list].get(name)
    if (fields) return {name, fields, part}
  }
  return undefined
}

export function contextNames(config: Kubeconfig): string[] {
  return [...new Set(config.parts.flatMap(part => [...part.contexts.keys()]))]
}

export function currentContext(config: Kubeconfig): string {
  return config.parts.find(part => part.currentContext)?.currentContext ?? ''
}
