import type {KubeObject} from '../../model/kubernetes.js'
import type {Index} from '../view.js'
import type {Marks} from './kind.js'

function releaseOf({metadata: {annotations = {}}}: KubeObject): string {
  return `${annotations['meta.helm.sh/release-namespace'] ?? ''}/${annotations['meta.helm.sh/release-name'] ?? ''}`
}

const byRelease: Index = {keysOf: object => [releaseOf(object)]}

/** The annotations that Helm puts on a release's objects, whoever runs it. A server cannot select by them. */
export function helmMarks({namespace, name}: {namespace: string; name: string}): Marks {
  const key = `${namespace}/${name}`
  return {owns: object => releaseOf(object) === key, filed: {index: byRelease, key}}
}
