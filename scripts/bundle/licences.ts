import {readdirSync, readFileSync} from 'node:fs'
import {join} from 'node:path'

const PACKAGE_FOLDER = /^.*node_modules\/(@[^/]+\/)?[^/]+/
const LICENCE_FILE = /^(licen[cs]e|copying|notice)/i

/** The name, licence and notices of each package that these files belong to. */
export function licencesOf(sources: readonly string[]): string {
  const folders = new Set(sources.flatMap(path => PACKAGE_FOLDER.exec(path)?.[0] ?? []))
  return [...new Set([...folders].map(entryOf))].sort().join('\n')
}

function entryOf(folder: string): string {
  const read = (file: string) => readFileSync(join(folder, file), 'utf8').replaceAll('\r\n', '\n').trim()
  const {name, license} = JSON.parse(read('package.json')) as {name: string; license?: string}
  const texts = readdirSync(folder)
    .filter(file => LICENCE_FILE.test(file))
    .sort()
    .map(read)
  if (!license && texts.length === 0) throw new Error(`${name} states no licence, so it may not be bundled`)
  return `${[name, license, ...texts].filter(Boolean).join('\n')}\n`
}
