import {isRecord} from '../../model/json.js'
import {KubeconfigError} from './error.js'

/**
 * Parsed YAML in the shape of `blank`, whose lists show one entry each and whose `undefined` stands for any value. What
 * is absent comes out empty, and other fields are dropped. An error names the field, never its value.
 */
export function conform<T>(value: unknown, blank: T, where: string): T {
  const refuse = (wanted: string): never => {
    throw new KubeconfigError(`${where} must be ${wanted}.`)
  }
  if (blank === undefined) return (value ?? undefined) as T
  if (Array.isArray(blank)) {
    const items = value ?? []
    if (!Array.isArray(items)) return refuse('a list')
    return items.map((item, index) => conform<unknown>(item, blank[0], `entry ${index + 1} in ${where}`)) as T
  }
  if (isRecord(blank)) {
    const fields = value ?? {}
    if (!isRecord(fields)) return refuse('a mapping of fields')
    const entries = Object.keys(blank).map(key => [key, conform(fields[key], blank[key], `${key} of ${where}`)])
    return Object.fromEntries(entries) as T
  }
  const scalar = value ?? blank
  if (typeof scalar === typeof blank) return scalar as T
  if (typeof blank === 'string') return refuse('text. Put it in quotes')
  // kubectl reads YAML 1.1, in which `yes` and `on` are true as well.
  const word = typeof scalar === 'string' && /^(?:(true|yes|y|on)|false|no|n|off)$/i.exec(scalar)
  return word ? (Boolean(word[1]) as T) : refuse('true or false')
}
