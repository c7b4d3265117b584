import {CORE_SCHEMA, loadAll, mergeTag} from 'js-yaml'
import {yamlFault} from '../../model/yaml-fault.js'
import {KubeconfigError} from './error.js'
import {LARGEST_KUBECONFIG_BYTES} from './files.js'

// Several for each cluster of the largest kubeconfig.
const MOST_ALIASES = 1000
// A few aliases of aliases can stand for gigabytes, so what they expand to is limited too.
const LARGEST_EXPANSION = 2 * LARGEST_KUBECONFIG_BYTES
const EXPANSION_PER_VALUE = 8

const SCHEMA = CORE_SCHEMA.withTags(mergeTag)

/** The documents of a text, without the empty ones. A repeated key is a fault, though kubectl takes its last value. */
export function parseYaml(text: string, subject: string): unknown[] {
  let documents: unknown[]
  try {
    documents = loadAll(text, {schema: SCHEMA, maxAliases: MOST_ALIASES}).filter(document => document !== null)
  } catch (error) {
    throw new KubeconfigError(`${subject} ${yamlFault(error)}`)
  }
  if (expandsTooFar(documents)) {
    throw new KubeconfigError(`${subject} has YAML aliases that expand beyond the limit. Write its entries out.`)
  }
  return documents
}

function expandsTooFar(documents: unknown[]): boolean {
  const unvisited = [...documents]
  let size = 0
  while (unvisited.length > 0 && size <= LARGEST_EXPANSION) {
    const value = unvisited.pop()
    if (typeof value === 'string') size += value.length
    if (typeof value !== 'object' || value === null) continue
    for (const [key, child] of Object.entries(value)) {
      size += key.length + EXPANSION_PER_VALUE
      unvisited.push(child)
    }
  }
  return size > LARGEST_EXPANSION
}
