import {isRecord} from '../../model/json.js'
import {KubeconfigError} from './error.js'

export type Mapping = Record<string, unknown>

/** Typed reading of one YAML mapping. What is absent or null is empty; an error names the field, never its value. */
export class Fields {
  private readonly values: Mapping

  /** `subject` says where the mapping is, such as `user "ci"`. */
  constructor(
    value: unknown,
    readonly subject: string
  ) {
    const values = value ?? {}
    if (!isRecord(values)) throw new KubeconfigError(`${subject} must be a mapping of fields.`)
    this.values = values
  }

  keys(): string[] {
    return Object.keys(this.values)
  }

  raw(key: string): unknown {
    return this.values[key] ?? undefined
  }

  text(key: string): string {
    const value = this.raw(key) ?? ''
    if (typeof value !== 'string') throw this.fault(key, 'must be text. Put it in quotes.')
    return value
  }

  /** kubectl reads YAML 1.1, in which `yes` and `on` are true as well. */
  flag(key: string): boolean {
    const value = this.raw(key) ?? false
    if (typeof value === 'boolean') return value
    if (typeof value === 'string' && /^(true|yes|y|on)$/i.test(value)) return true
    if (typeof value === 'string' && /^(false|no|n|off)$/i.test(value)) return false
    throw this.fault(key, 'must be true or false.')
  }

  texts(key: string): string[] {
    const items = this.list(key)
    if (items.every(item => typeof item === 'string')) return items
    throw this.fault(key, 'must be a list of texts. Put each in quotes.')
  }

  child(key: string): Fields {
    return new Fields(this.raw(key), `${key} of ${this.subject}`)
  }

  children(key: string): Fields[] {
    return this.list(key).map((item, index) => new Fields(item, `entry ${index + 1} in ${key} of ${this.subject}`))
  }

  fault(key: string, problem: string): KubeconfigError {
    return new KubeconfigError(`${key} of ${this.subject} ${problem}`)
  }

  private list(key: string): unknown[] {
    const value = this.raw(key) ?? []
    if (!Array.isArray(value)) throw this.fault(key, 'must be a list.')
    return value
  }
}
