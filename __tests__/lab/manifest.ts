/** Any Kubernetes object, as the lab stores and sends it. */
export interface Manifest {
  apiVersion: string
  kind: string
  metadata: {name: string; namespace?: string; [field: string]: any}
  [field: string]: any
}

export function groupOf(apiVersion: string): string {
  return apiVersion.includes('/') ? apiVersion.split('/')[0] : ''
}

/** `/api/v1` or `/apis/apps/v1`. */
export function apiRoot(apiVersion: string): string {
  return `${groupOf(apiVersion) ? '/apis' : '/api'}/${apiVersion}`
}

/** RFC 7386: objects merge, null removes, anything else replaces. Neither argument is changed. */
export function mergePatch<T>(target: T, patch: unknown): T {
  if (!isRecord(patch)) return patch as T
  const merged: Record<string, unknown> = isRecord(target) ? {...target} : {}
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) delete merged[key]
    else if (value !== undefined) merged[key] = mergePatch(merged[key], value)
  }
  return merged as T
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}

/** Kubernetes keeps time to the second. */
export function timestamp(ms = Date.now()): string {
  return new Date(ms).toISOString().replace(/\.\d+Z$/, 'Z')
}
