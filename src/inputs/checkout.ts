import {readdirSync, readFileSync, type Dirent} from 'node:fs'
import {basename, join} from 'node:path'
import {LONGEST_LIST} from './list.js'
import {isChartName} from './names.js'
import {BadValue} from './text.js'

// Deep enough for services/<team>/<service>/deploy/helm/<chart>.
const DEEPEST = 6
// Reading this many takes well under a second.
const MOST_DIRECTORIES = 20_000

const NOT_RELEASED =
  /^(\..*|node_modules|vendor|third[_-]party|_*(tests?|fixtures?|examples?)_*|test[_-]?(data|charts|fixtures)|e2e)$/i

/** The sorted names of the application charts in a checkout. It refuses to answer from part of one. */
export function chartsIn(workspace: string, mostDirectories = MOST_DIRECTORIES): string[] {
  const names = new Set<string>()
  const queue = [{path: workspace, depth: 0}]
  for (const {path, depth} of queue) {
    const entries = entriesOf(path)
    if (entries.some(entry => entry.name === 'Chart.yaml' && entry.isFile())) {
      // Whatever lies below a chart is its subchart.
      const name = applicationName(path)
      if (name !== undefined) names.add(name)
    } else if (depth < DEEPEST) {
      for (const entry of entries) {
        if (entry.isDirectory() && !NOT_RELEASED.test(entry.name)) {
          queue.push({path: join(path, entry.name), depth: depth + 1})
        }
      }
    }
    if (queue.length > mostDirectories || names.size > LONGEST_LIST) {
      throw new BadValue(
        'is empty, and the checkout is too large to search for charts. Name the charts of the release.'
      )
    }
  }
  return [...names].sort()
}

function entriesOf(directory: string): Dirent[] {
  try {
    return readdirSync(directory, {withFileTypes: true})
  } catch {
    // No checkout, or a directory that a container left behind as root.
    return []
  }
}

function applicationName(directory: string): string | undefined {
  const manifest = readManifest(directory)
  if (field(manifest, 'type') === 'library') return undefined
  return [field(manifest, 'name'), basename(directory)].find(isChartName)
}

function readManifest(directory: string): string {
  try {
    return readFileSync(join(directory, 'Chart.yaml'), 'utf8')
  } catch {
    return ''
  }
}

// Many a Chart.yaml is a template until it is packaged (`version: {{ .Version }}`), and no YAML parser would read it.
function field(manifest: string, key: string): string {
  return new RegExp(String.raw`^\uFEFF?["']?${key}["']?:[ \t]+["']?([^\s"']+)`, 'm').exec(manifest)?.[1] ?? ''
}
