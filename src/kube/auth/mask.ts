import {unescape} from 'node:querystring'
import type {Secrets} from '../../model/secrets.js'
import {basicAuth} from '../../net/basic-auth.js'

/** Line by line: given several lines at once, GitHub would also mask one that holds only a brace. */
export function maskValue(value: string, secrets: Secrets): void {
  for (const line of value.split('\n')) secrets.add(line)
}

/** The lines of a PEM key, without the BEGIN and END lines that every key has. */
export function maskPrivateKey(pem: string, secrets: Secrets): void {
  for (const line of pem.split('\n')) if (/^[A-Za-z0-9+/=]+$/.test(line.trim())) secrets.add(line)
}

/** The password of `user:password@host`, as written, decoded and as a header carries it. The URL need not be valid. */
export function maskUrlPassword(url: string, secrets: Secrets): void {
  const [, user, password] = /^(?:\w+:\/\/)?([^:/]*):(?!\/\/)(.*)@/.exec(url.trim()) ?? []
  if (user === undefined || !password) return
  secrets.add(password)
  secrets.add(unescape(password))
  secrets.add(basicAuth(unescape(user), unescape(password)))
}
