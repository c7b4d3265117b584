// The client takes any value for any field, and then fails far from the cause or quotes the value.
import {isRecord} from '../../model/json.js'
import {KubeconfigError} from './error.js'

/** What is absent or null comes out empty. An error names the field, never its value. */
type Check<T> = (value: unknown, where: string) => T

const text: Check<string> = (value, where) => {
  if (typeof value === 'string') return value
  if (value === undefined) return ''
  throw new KubeconfigError(`${where} must be text. Put it in quotes.`)
}

// kubectl reads YAML 1.1, in which `yes` and `on` are true as well.
const flag: Check<boolean> = (value = false, where) => {
  if (typeof value === 'boolean') return value
  if (typeof value === 'string' && /^(true|yes|y|on|false|no|n|off)$/i.test(value)) return /^(t|y|on)/i.test(value)
  throw new KubeconfigError(`${where} must be true or false.`)
}

function list<T>(check: Check<T>): Check<T[]> {
  return (value = [], where) => {
    if (!Array.isArray(value)) throw new KubeconfigError(`${where} must be a list.`)
    return value.map((item: unknown, index) => check(item ?? undefined, `entry ${index + 1} in ${where}`))
  }
}

/** Fields that are not listed are dropped: for a `token-file`, the client would read a file as it loads. */
function fields<T>(checks: {[Key in keyof T]: Check<T[Key]>}): Check<T> {
  return (value = {}, where) => {
    if (!isRecord(value)) throw new KubeconfigError(`${where} must be a mapping of fields.`)
    const checked = Object.entries<Check<unknown>>(checks).map(([key, check]) => [
      key,
      check(value[key] ?? undefined, `${key} of ${where}`)
    ])
    return Object.fromEntries(checked) as T
  }
}

function mapping<T>(check: Check<T>): Check<Record<string, T>> {
  return (value, where) => fields(Object.fromEntries(Object.keys(value ?? {}).map(key => [key, check])))(value, where)
}

function optional<T>(check: Check<T>): Check<T | undefined> {
  return (value, where) => (value === undefined ? undefined : check(value, where))
}

const cluster = fields({
  server: text,
  'certificate-authority': text,
  'certificate-authority-data': text,
  'insecure-skip-tls-verify': flag,
  'tls-server-name': text,
  'proxy-url': text,
  'disable-compression': flag,
  extensions: list(fields({name: text, extension: value => value}))
})

const exec = fields({
  apiVersion: text,
  command: text,
  args: list(text),
  env: list(fields({name: text, value: text})),
  interactiveMode: text,
  provideClusterInfo: flag
})

const authProvider = fields({name: text, config: fields({'id-token': text})})

const user = fields({
  token: text,
  tokenFile: text,
  username: text,
  password: text,
  'client-certificate': text,
  'client-certificate-data': text,
  'client-key': text,
  'client-key-data': text,
  exec: optional(exec),
  'auth-provider': optional(authProvider),
  as: text,
  'as-uid': text,
  'as-groups': list(text),
  'as-user-extra': mapping(list(text))
})

/** The fields of one YAML document that we use, each of its type. */
export const checkDocument = fields({
  kind: text,
  'current-context': text,
  clusters: list(fields({name: text, cluster})),
  users: list(fields({name: text, user})),
  contexts: list(fields({name: text, context: fields({cluster: text, user: text})}))
})

export type Exec = ReturnType<typeof exec>
export type AuthProvider = ReturnType<typeof authProvider>
