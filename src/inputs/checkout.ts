import {readdirSync, readFileSync, type Dirent} from 'node:fs'
import {basename, join, relative} from 'node:path'
import {FAILSAFE_SCHEMA, loadAll} from 'js-yaml'
import {textOf} from '../model/decode.js'
import {asRecord} from '../model/json.js'
import {yamlFault} from '../model/yaml-fault.js'
import {LONGEST_LIST} from './list.js'
import {isChartName} from './names.js'
import {BadValue} from './text.js'

// Deep enough for services/<team>/<service>/deploy/helm/<chart>.
const DEEPEST = 6
// Reading this many takes well under a second.
const MOST_DIRECTORIES = 20_000

const NOT_RELEASED =
  /^(\..*|node_modules|vendor|third[_-]party|_*(tests?|fixtures?|examples?)_*|test[_-]?(data|charts|fixtures)|e2e)$/i

// Many a Chart.yaml is a template until it is packaged: `{{ .Version }}`, `[[ .Version ]]`, `@VERSION@`, `{% if %}`.
const PLACEHOLDER = /\{[{%][^]{0,200}?[%}]\}|\[\[.{0,200}?\]\]|([@%]{1,2})[\w.-]{1,200}\1/g

/** The sorted names of the application charts in a checkout. It refuses to answer from part of one. */
export function chartsIn(workspace: string, mostDirectories = MOST_DIRECTORIES): string[] {
  const names = new Set<string>()
  const queue = [{path: workspace, depth: 0}]
  for (const {path, depth} of queue) {
    const entries = entriesOf(path)
    if (entries.some(entry => entry.name === 'Chart.yaml' && entry.isFile())) {
      // Whatever lies below a chart is its subchart.
      const name = applicationName(path, workspace)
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

function applicationName(directory: string, workspace: string): string | undefined {
  const file = join(directory, 'Chart.yaml')
  const {type, name} = parseManifest(readManifest(file), relative(workspace, file))
  if (type === 'library') return undefined
  return [typeof name === 'string' ? name : '', basename(directory)].find(isChartName)
}

function readManifest(file: string): string {
  try {
    return textOf(readFileSync(file))
  } catch {
    return ''
  }
}

function parseManifest(text: string, subject: string): Record<string, unknown> {
  // A `$` is plain text to YAML, and is in no chart's name. Alone on a line it was a directive, such as `{{ end }}`.
  const filled = text.replace(PLACEHOLDER, '$').replace(/^[ $]+$/gm, '')
  // Every value is read as text, so a tag such as `!!bool` adds nothing.
  const untagged = filled.replace(/(?<=\s)!![a-z]+ /g, '')
  try {
    // As in Helm, the last of a repeated key counts.
    return asRecord(loadAll(untagged, {schema: FAILSAFE_SCHEMA, json: true}).find(Boolean))
  } catch (error) {
    // The directory's name would be a guess, and a defaulted chart that nothing deploys is only a warning.
    throw new BadValue(`is empty, and ${subject} ${yamlFault(error)} Correct it, or name the charts of the release.`)
  }
}
