import {load} from 'js-yaml'
import {readFileSync} from 'node:fs'
import {basename, dirname, join, resolve} from 'node:path'
import {REPOSITORY_ROOT} from '../paths.js'

export const ACTION_FILE = join(REPOSITORY_ROOT, 'action.yml')

export const ACTION = load(readFileSync(ACTION_FILE, 'utf8')) as {
  inputs: Record<string, {default?: string}>
  outputs: Record<string, unknown>
  runs: {main: string; post: string}
}

/** What users run, unless ROLLOUT_WAIT_BUNDLE names another build. */
export const BUNDLE = resolve(process.env.ROLLOUT_WAIT_BUNDLE || join(REPOSITORY_ROOT, ACTION.runs.main))
export const POST_BUNDLE = join(dirname(BUNDLE), basename(ACTION.runs.post))

/** The runner sets a variable for every declared input: empty where there is neither a value nor a default. */
export function inputVariables(inputs: Record<string, string>, githubToken: string): Record<string, string> {
  const unknown = Object.keys(inputs).filter(name => !(name in ACTION.inputs))
  if (unknown.length > 0) throw new Error(`action.yml declares no input ${unknown.join(', ')}`)
  return Object.fromEntries(
    Object.entries(ACTION.inputs).map(([name, declared]) => [
      `INPUT_${name.toUpperCase()}`,
      inputs[name] ?? String(declared.default ?? '').replace('${{ github.token }}', githubToken)
    ])
  )
}
