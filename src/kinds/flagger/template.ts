// The edits that Flagger makes when it copies a pod template to the primary:
// https://github.com/fluxcd/flagger/blob/15bd6ad/pkg/canary/deployment_controller.go

export interface Template<Spec extends object = object> {
  metadata?: {labels?: Record<string, string>; annotations?: Record<string, string>}
  spec?: Spec
}

export const SCALE_TO_ZERO = 'flagger.app/scale-to-zero'
const RESTARTED_AT = 'kubectl.kubernetes.io/restartedAt'

/** The places where the primary may have `-primary` after the target's value. */
const SUFFIXED = [
  /^metadata\.labels\./,
  /\.labelSelector\./,
  /\.(configMap|secret|configMapKeyRef|secretKeyRef|configMapRef|secretRef)\.(name|secretName)$/
]

/** A template without what Flagger adds to it or drops from it. */
export function withoutFlaggerMarks<Spec extends {nodeSelector?: Record<string, string>}>({
  metadata,
  spec
}: Template<Spec>): Template<Spec> {
  const isMark = (key: string): boolean =>
    key === 'flagger-id' || key === SCALE_TO_ZERO || key.includes('toolkit.fluxcd.io')
  const unmarked = (map: Record<string, string> = {}): Record<string, string> =>
    Object.fromEntries(Object.entries(map).filter(([key]) => !isMark(key)))
  return {
    metadata: {labels: unmarked(metadata?.labels), annotations: unmarked(metadata?.annotations)},
    spec: {...spec, nodeSelector: unmarked(spec?.nodeSelector)} as Spec
  }
}

/** The path of the first field in which the primary is not a copy of the target, or empty. Never a value: it may be secret. */
export function firstDifference(target: unknown, primary: unknown, path = ''): string {
  if (!isObjectOrList(target) || !isObjectOrList(primary)) return isCopy(target, primary, path) ? '' : path
  for (const key of new Set([...Object.keys(target), ...Object.keys(primary)])) {
    const below = Array.isArray(target) ? `${path}[${key}]` : [path, key].filter(Boolean).join('.')
    const difference = firstDifference(target[key], primary[key], below)
    if (difference) return difference
  }
  return ''
}

function isCopy(target: unknown, primary: unknown, path: string): boolean {
  if (target === primary) return true
  if (typeof primary !== 'string') return false
  // Someone restarted the primary after its promotion.
  if (path === `metadata.annotations.${RESTARTED_AT}`) {
    return typeof target !== 'string' || Date.parse(primary) > Date.parse(target)
  }
  return typeof target === 'string' && primary === `${target}-primary` && SUFFIXED.some(place => place.test(path))
}

function isObjectOrList(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null
}
