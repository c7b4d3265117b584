// Loads TypeScript for the replays, which take half as long again under tsx: it names each closure as it is made,
// and keeps object spread, at which Node 20 is slow.
import {transformFile} from '@swc/core'
import {register} from 'node:module'
import {fileURLToPath} from 'node:url'
import {isMainThread} from 'node:worker_threads'

// A spread becomes Object.assign.
const OPTIONS = {
  jsc: {parser: {syntax: 'typescript'}, loose: true},
  env: {targets: {node: '20'}, include: ['transform-object-rest-spread']}
}

// Node runs the hooks below on a thread of their own.
if (isMainThread) register(import.meta.url)

export function resolve(specifier, context, next) {
  const isOurs = specifier.startsWith('.') && context.parentURL.endsWith('.ts')
  return next(isOurs ? specifier.replace(/\.js$/, '.ts') : specifier, context)
}

export async function load(url, context, next) {
  if (!url.endsWith('.ts')) return next(url, context)
  const {code} = await transformFile(fileURLToPath(url), OPTIONS)
  return {format: 'module', source: code, shortCircuit: true}
}
