// Builds dist/, which is what users run.
import {execFile} from 'node:child_process'
import {readFileSync, rmSync, statSync, writeFileSync} from 'node:fs'
import {join, resolve} from 'node:path'
import {promisify} from 'node:util'

const LARGEST_BUNDLE_BYTES = 1_500_000
const COMPILED = '.cache/tsc'

// Saying so lets ncc drop what we do not import: the client's generated API alone is four megabytes.
const FREE_OF_SIDE_EFFECTS = ['@kubernetes/client-node', '@actions/core']

function node(script: string, args: string[], env: NodeJS.ProcessEnv = {}) {
  return promisify(execFile)(process.execPath, [join('node_modules', script), ...args], {env: {...process.env, ...env}})
}

async function bundle(entry: string, folder: string): Promise<void> {
  const flags = ['--minify', '--no-cache', '--quiet', '--license', 'licenses.txt', '--out', folder]
  // ncc takes its aliases from a tsconfig.
  const aliases = {TS_NODE_PROJECT: resolve('scripts/bundle/aliases.json')}
  await node('@vercel/ncc/dist/ncc/cli.js', ['build', join(COMPILED, entry), ...flags], aliases)
  const file = join(folder, 'index.js')
  const {size} = statSync(file)
  console.log(`${file}: ${size} bytes`)
  if (size >= LARGEST_BUNDLE_BYTES) throw new Error(`${file} must stay under ${LARGEST_BUNDLE_BYTES} bytes`)
}

for (const name of FREE_OF_SIDE_EFFECTS) {
  const manifest = join('node_modules', name, 'package.json')
  writeFileSync(manifest, JSON.stringify({...JSON.parse(readFileSync(manifest, 'utf8')), sideEffects: false}, null, 2))
}
for (const folder of ['dist', COMPILED]) rmSync(folder, {recursive: true, force: true})
// Compiled once for both bundles. Types are checked by `npm run typecheck`.
await node('typescript/bin/tsc', ['--noCheck'])
await Promise.all([bundle('src/action/index.js', 'dist'), bundle('src/cli/index.js', 'dist/cli')])
