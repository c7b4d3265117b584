// Writes the tables of docs/inputs.md from action.yml. With --check it only says whether they are current.
import {readFileSync, writeFileSync} from 'node:fs'
import {fileURLToPath} from 'node:url'
import {load} from 'js-yaml'
import {format, resolveConfig} from 'prettier'

type Entries = Record<string, {description: string; default?: string}>

const START = '<!-- start of the tables generated from action.yml by `npm run docs:inputs` -->'
const END = '<!-- end of the generated tables -->'

const pathOf = (name: string): string => fileURLToPath(new URL(`../${name}`, import.meta.url))

function table(rows: string[][]): string {
  const [header = [], ...body] = rows.map(cells => cells.map(cell => cell.replaceAll('|', '\\|')))
  return [header, header.map(() => '---'), ...body].map(cells => `| ${cells.join(' | ')} |`).join('\n')
}

function tables(): string {
  const action = load(readFileSync(pathOf('action.yml'), 'utf8')) as {inputs: Entries; outputs: Entries}
  const code = (text?: string): string => (text === undefined ? '' : `\`${text}\``)
  const inputs = Object.entries(action.inputs).map(([name, it]) => [code(name), code(it.default), it.description])
  const outputs = Object.entries(action.outputs).map(([name, it]) => [code(name), it.description])
  return [
    '## Inputs',
    table([['Input', 'Default', 'Meaning'], ...inputs]),
    '## Outputs',
    table([['Output', 'Meaning'], ...outputs])
  ].join('\n\n')
}

const path = pathOf('docs/inputs.md')
const page = readFileSync(path, 'utf8')
const [start, end] = [page.indexOf(START), page.indexOf(END)]
if (start < 0 || end < start) throw new Error(`docs/inputs.md needs these two lines:\n${START}\n${END}`)

const joined = [page.slice(0, start) + START, tables(), page.slice(end)].join('\n\n')
const current = await format(joined, {...(await resolveConfig(path)), filepath: path})

if (!process.argv.includes('--check')) {
  writeFileSync(path, current)
} else if (current !== page) {
  console.error('docs/inputs.md differs from action.yml. Run: npm run docs:inputs')
  process.exitCode = 1
}
