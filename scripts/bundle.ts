// Builds dist/, which is what users run.
import {execFileSync} from 'node:child_process'
import {readFileSync, rmSync, statSync, writeFileSync} from 'node:fs'

const LARGEST_BUNDLE_BYTES = 1_500_000
const BUNDLES = {dist: 'src/action/index.ts', 'dist/cli': 'src/cli/index.ts'}

// Declaring the client free of side effects lets ncc drop its generated API classes, four fifths of the bundle.
const clientManifest = 'node_modules/@kubernetes/client-node/package.json'
const manifest = JSON.parse(readFileSync(clientManifest, 'utf8')) as object
writeFileSync(clientManifest, JSON.stringify({...manifest, sideEffects: false}, null, 2))

rmSync('dist', {recursive: true, force: true})
for (const [folder, entry] of Object.entries(BUNDLES)) {
  const flags = ['--minify', '--no-cache', '--quiet', '--license', 'licenses.txt', '--out', folder]
  execFileSync(process.execPath, ['node_modules/@vercel/ncc/dist/ncc/cli.js', 'build', entry, ...flags], {
    stdio: 'inherit'
  })
  const {size} = statSync(`${folder}/index.js`)
  console.log(`${folder}/index.js: ${size} bytes`)
  if (size >= LARGEST_BUNDLE_BYTES) throw new Error(`${folder}/index.js must stay under ${LARGEST_BUNDLE_BYTES} bytes`)
}
