import {CORE_SCHEMA, loadAll, mergeTag, YAMLException} from 'js-yaml'
import {KubeconfigError} from './error.js'
import {LARGEST_KUBECONFIG_BYTES} from './files.js'

// Several for each cluster of the largest kubeconfig.
const MOST_ALIASES = 1000
// A few aliases of aliases can stand for gigabytes, so what they expand to is limited too.
const LARGEST_EXPANSION = 2 * LARGEST_KUBECONFIG_BYTES
const EXPANSION_PER_VALUE = 8

const SCHEMA = CORE_SCHEMA.withTags(mergeTag)

export interface ParsedYaml {
  /** Empty documents, as after a trailing `---`, are left out. */
  documents: unknown[]
  /** Where a key first stood twice in a mapping. As in kubectl, the later value won. */
  repeatedKeyAt?: string
}

/** The parser's messages quote the text, so none of them gets out. */
export function parseYaml(text: string, subject: string): ParsedYaml {
  let parsed: ParsedYaml
  try {
    parsed = loadAllowingRepeats(text)
  } catch (error) {
    if (error instanceof YAMLException && error.reason.includes('maxAliases')) {
      throw new KubeconfigError(`${subject} has more than the limit of ${MOST_ALIASES} YAML aliases.`)
    }
    const advice = `${likelyCause(text)}; base64 survives copying best.`
    throw new KubeconfigError(`${subject} is not valid YAML or JSON (${positionOf(error)}). ${advice}`)
  }
  if (expandsTooFar(parsed.documents)) {
    throw new KubeconfigError(`${subject} has YAML aliases that expand beyond the limit. Write its entries out.`)
  }
  return parsed
}

function loadAllowingRepeats(text: string): ParsedYaml {
  try {
    return {documents: load(text, false)}
  } catch (error) {
    return {documents: load(text, true), repeatedKeyAt: positionOf(error)}
  }
}

function load(text: string, lastKeyWins: boolean): unknown[] {
  const documents = loadAll(text, {schema: SCHEMA, maxAliases: MOST_ALIASES, json: lastKeyWins})
  return documents.filter(document => document !== null && document !== undefined)
}

function likelyCause(text: string): string {
  if (text.startsWith('```')) return 'Remove the Markdown fence around it'
  if (text.includes('\u00A0')) return 'It has no-break spaces, as text copied from a chat or web page does'
  if (/^ *\t+[\w-]/m.test(text)) return 'It is indented with tabs, which YAML forbids'
  if (!text.trim().includes('\n')) return 'It is all on one line, so it may have lost its line breaks'
  return 'Check the indentation and quotes there, and that it was copied whole'
}

function positionOf(error: unknown): string {
  const mark = error instanceof YAMLException ? error.mark : undefined
  return mark ? `line ${mark.line + 1}, column ${mark.column + 1}` : 'at an unknown line'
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
