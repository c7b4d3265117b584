import {FAILSAFE_SCHEMA, load} from 'js-yaml'
import {VerdictError} from '../../model/errors.js'
import {asRecord} from '../../model/json.js'

interface IndexEntry {
  version: string
  digest: string
}

/** The entries of the charts that were asked for, by name. */
export type HelmIndex = Map<string, IndexEntry[]>

// A YAML parser needs some fifteen times the text's size in memory, and as many times longer than the scan below.
const LARGEST_PARSED_YAML_BYTES = 32 * 2 ** 20

/** Undefined when the text is no index. */
export function readIndex(chunks: readonly Buffer[], charts: readonly string[]): HelmIndex | undefined {
  const isJson = /^\s*\{/.test(chunks[0]?.toString('utf8', 0, 100) ?? '')
  return (isJson ? undefined : scanIndex(linesOf(chunks), charts)) ?? parseIndex(Buffer.concat(chunks), charts)
}

function* linesOf(chunks: readonly Buffer[]): Generator<string> {
  let rest = ''
  for (const chunk of chunks) {
    // Names, versions and digests are ASCII, so characters cut between chunks do not matter.
    const lines = chunk.toString('latin1').split('\n')
    lines[0] = rest + (lines[0] ?? '')
    rest = lines.pop() ?? ''
    yield* lines
  }
  yield rest
}

const CHART_LINE = /^ +(["']?)([^\s"']+)\1:(?: +\[\])?\s*$/
const ENTRY_START = /^ +- +(?=["']?\w+["']?:)/
const WANTED_KEY = /^["']?(version|digest)["']?:(.*)/s
const PLAIN_VALUE = /^ +(["']?)([\w.+:-]*)\1\s*$/

/**
 * Reads the block style that Helm and chart servers write, by indentation alone, building nothing for other charts.
 * Undefined on meeting any other style, which is then left to a real parser.
 */
function scanIndex(lines: Iterable<string>, charts: readonly string[]): HelmIndex | undefined {
  let index: HelmIndex | undefined
  let chartIndent: number | undefined
  let chart: ChartScanner | undefined
  for (const line of lines) {
    const indent = line.search(/\S/)
    if (indent < 0 || line[indent] === '#') continue
    if (!index) {
      if (/^entries:\s*$/.test(line)) index = new Map()
      continue
    }
    if (indent === 0) break
    chartIndent ??= indent
    if (indent === chartIndent && line[indent] !== '-') {
      const name = CHART_LINE.exec(line)?.[2]
      if (name === undefined) return undefined
      chart = charts.includes(name) ? new ChartScanner() : undefined
      if (chart) index.set(name, chart.entries)
    } else if (chart && !chart.take(line, indent)) {
      return undefined
    }
  }
  return index
}

class ChartScanner {
  readonly entries: IndexEntry[] = []
  private dashIndent: number | undefined
  private keyIndent = 0

  /** False for a line that it cannot be sure of. */
  take(line: string, indent: number): boolean {
    this.dashIndent ??= indent
    if (indent === this.dashIndent) {
      const start = ENTRY_START.exec(line)?.[0]
      if (start === undefined) return false
      this.keyIndent = start.length
      this.entries.push({version: '', digest: ''})
    } else if (indent !== this.keyIndent) {
      // Deeper lines hold descriptions and dependencies, which have versions of their own.
      return indent > this.keyIndent
    }
    const [, key, rest = ''] = WANTED_KEY.exec(line.slice(this.keyIndent)) ?? []
    if (key === undefined) return true
    const value = PLAIN_VALUE.exec(rest)?.[2]
    const entry = this.entries.at(-1)
    if (value === undefined || !entry) return false
    entry[key as keyof IndexEntry] = value
    return true
  }
}

function parseIndex(bytes: Buffer, charts: readonly string[]): HelmIndex | undefined {
  const document = asRecord(parseDocument(bytes))
  if (!('entries' in document)) return undefined
  const listed = Object.entries(asRecord(document.entries)).filter(([name]) => charts.includes(name))
  return new Map(listed.map(([name, entries]) => [name, Array.isArray(entries) ? entries.map(entryOf) : []]))
}

function entryOf(entry: unknown): IndexEntry {
  const {version, digest} = asRecord(entry)
  return {version: typeof version === 'string' ? version : '', digest: typeof digest === 'string' ? digest : ''}
}

function parseDocument(bytes: Buffer): unknown {
  const text = bytes.toString().trimStart()
  try {
    return JSON.parse(text)
  } catch {
    return parseYaml(text)
  }
}

function parseYaml(text: string): unknown {
  if (text.length > LARGEST_PARSED_YAML_BYTES) {
    throw new VerdictError(
      'remote_error',
      `the index is over ${LARGEST_PARSED_YAML_BYTES / 2 ** 20} MiB and not in Helm's layout. Write it with helm repo index.`
    )
  }
  try {
    // This schema reads every value as a string, and `json` lets a key repeat.
    return load(text, {schema: FAILSAFE_SCHEMA, json: true})
  } catch {
    return undefined
  }
}
