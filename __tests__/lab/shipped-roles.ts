import {load} from 'js-yaml'
import {readFileSync} from 'node:fs'
import {join} from 'node:path'
import {resourceName} from '../../src/model/kubernetes.js'
import {REPOSITORY_ROOT} from './paths.js'

export const shipped = (name: string) => join(REPOSITORY_ROOT, 'rbac', `${name}.yaml`)

/** The rules of a file in `rbac/`, as the embedded server takes them. */
export function shippedRules(name: string): {verbs: string[]; resources: string[]}[] {
  const {rules} = load(readFileSync(shipped(name), 'utf8')) as {
    rules: {apiGroups: string[]; resources: string[]; verbs: string[]}[]
  }
  return rules.map(({apiGroups: [group], resources, verbs}) => ({
    verbs,
    resources: resources.map(plural => resourceName({group, plural}))
  }))
}
