// Argo Rollouts defines what is inside these.
const PASSED_ON = /\.(canary|experiment)$/

export interface Field {
  types: string[]
  /** Whether an object in its place was seen without it. */
  optional: boolean
}

/** Every field of the documents, by a path such as `.deployments[].state`. */
export function fieldsOf(values: unknown[], path = ''): Record<string, Field> {
  const items = values.filter(value => typeOf(value) === 'array').flat()
  const objects = values.filter(value => typeOf(value) === 'object') as Record<string, unknown>[]
  const keys = PASSED_ON.test(path) ? [] : [...new Set(objects.flatMap(Object.keys))].sort()
  const fields: Record<string, Field> = {}
  const add = (at: string, found: unknown[], optional: boolean) =>
    Object.assign(fields, {[at]: {types: [...new Set(found.map(typeOf))].sort(), optional}}, fieldsOf(found, at))

  if (items.length > 0) add(`${path}[]`, items, false)
  for (const key of keys) {
    const found = objects.filter(object => key in object).map(object => object[key])
    add(`${path}.${key}`, found, found.length < objects.length)
  }
  return fields
}

function typeOf(value: unknown): string {
  if (value === null) return 'null'
  return Array.isArray(value) ? 'array' : typeof value
}
