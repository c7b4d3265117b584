import {isRecord} from '../../model/json.js'
import type {Secrets} from '../../model/secrets.js'
import {maskPrivateKey, maskUrlPassword, maskValue} from '../auth/mask.js'

const CREDENTIAL_FIELD = /^(password|client-secret|client-(key|certificate)-data|((id|refresh|access)-)?token)$/
const CREDENTIAL_LINE = /\b(password|client-secret|client-key-data|token|proxy-url)["']? ?: *["']?([^\s"',}]+)/g

// The last word of a name says what it holds: `CLIENT_SECRET` does hold one, `--token-cache-dir` does not.
const SECRET_NAME = /(secret|token|pass(wd|word|phrase)?|key([-_]?(id|data))?|credentials?)$/i
const ORDINARY_VALUE =
  /^(true|false|yes|no|on|off|0|1|none|auto|enabled|disabled|default|required|optional|[.~]?\/\S*\.[a-z]{2,4})$/i
const JWT = /^eyJ[\w-]+\.[\w-]+\./

/** Registers the credentials of every entry, used or not, wherever in the documents they stand. */
export function maskDocuments(documents: unknown[], secrets: Secrets): void {
  const unvisited = [...documents]
  while (unvisited.length > 0) {
    const node = unvisited.pop()
    if (typeof node !== 'object' || node === null) continue
    for (const [key, value] of Object.entries(node) as [string, unknown][]) {
      if (typeof value === 'string') maskField(key, value, secrets)
      else unvisited.push(value)
    }
    if (!isRecord(node)) continue
    maskIfSecret(node.name, node.value, secrets)
    if (Array.isArray(node.args)) maskArguments(node.args, secrets)
  }
}

/** For text that did not parse, or not into mappings. */
export function maskLines(text: string, secrets: Secrets): void {
  for (const [, key = '', value = ''] of text.matchAll(CREDENTIAL_LINE)) maskField(key, value, secrets)
}

function maskField(key: string, value: string, secrets: Secrets): void {
  if (CREDENTIAL_FIELD.test(key) || JWT.test(value)) maskValue(value, secrets)
  if (key === 'client-key-data') maskPrivateKey(Buffer.from(value, 'base64').toString(), secrets)
  if (key === 'proxy-url' || value.includes('://')) maskUrlPassword(value, secrets)
}

function maskArguments(args: unknown[], secrets: Secrets): void {
  args.forEach((arg, index) => {
    if (typeof arg !== 'string' || !arg.startsWith('-')) return
    const [flag, ...parts] = arg.split('=')
    const next = args[index + 1]
    if (parts.length > 0) maskIfSecret(flag, parts.join('='), secrets)
    else if (typeof next === 'string' && !next.startsWith('--')) maskIfSecret(flag, next, secrets)
  })
}

function maskIfSecret(name: unknown, value: unknown, secrets: Secrets): void {
  if (typeof name !== 'string' || typeof value !== 'string') return
  if (SECRET_NAME.test(name) && !ORDINARY_VALUE.test(value)) maskValue(value, secrets)
}
