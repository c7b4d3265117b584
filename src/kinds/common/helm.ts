import type {Index, OwnerSelector} from '../../judge/api/index.js'
import type {KubeObject} from '../../model/kubernetes.js'

function releaseKeyOf({metadata: {annotations = {}}}: KubeObject): string {
  return `${annotations['meta.helm.sh/release-namespace'] ?? ''}/${annotations['meta.helm.sh/release-name'] ?? ''}`
}

const byRelease: Index = {keysOf: object => [releaseKeyOf(object)]}

/** The annotations that Helm puts on a release's objects, whoever runs it. A server cannot select by them. */
export function helmSelector({namespace, name}: {namespace: string; name: string}): OwnerSelector {
  const key = `${namespace}/${name}`
  return {owns: object => releaseKeyOf(object) === key, byIndex: {index: byRelease, key}}
}
