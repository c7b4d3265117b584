// What the release in `released/` showed its users. `npm run promises:record` takes it from that commit.
import {readFileSync} from 'node:fs'
import {join} from 'node:path'
import {load} from 'js-yaml'
import type {Rule} from '../lab/embedded/access.js'
import {REPOSITORY_ROOT} from '../lab/paths.js'

export const RELEASED = join(REPOSITORY_ROOT, '__tests__', 'promises', 'released')

export interface Action {
  inputs: Record<string, {default?: string; required?: boolean}>
  outputs: Record<string, unknown>
}

export interface Role {
  kind: string
  metadata: {name: string}
  rules: {apiGroups: string[]; resources: string[]; verbs: string[]}[]
}

export function readYaml<T>(...path: string[]): T {
  return load(readFileSync(join(...path), 'utf8')) as T
}

/** The rules of a released role, as the embedded server takes them. */
export function releasedRules(name: string, namespaces?: string[]): Rule[] {
  return readYaml<Role>(RELEASED, 'rbac', `${name}.yaml`).rules.map(({apiGroups, resources, verbs}) => ({
    verbs,
    namespaces,
    resources: apiGroups.flatMap(group => resources.map(plural => (group ? `${plural}.${group}` : plural)))
  }))
}
