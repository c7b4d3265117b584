import {asRecord} from '../../model/json.js'
import {conform} from '../config/conform.js'
import {KubeconfigError} from '../config/error.js'
import type {User} from '../config/kubeconfig.js'

/** The headers for a user's `as`, `as-uid`, `as-groups` and `as-user-extra`. */
export function impersonationHeaders(user: User): Record<string, string[]> {
  const wanted: [header: string, field: string, values: string[]][] = [
    ['impersonate-user', 'as', [user.impersonateUser ?? ''].filter(Boolean)],
    ['impersonate-uid', 'as-uid', [user.impersonateUid].filter(Boolean)],
    ['impersonate-group', 'as-groups', user.impersonateGroups]
  ]
  const lists = Object.fromEntries(Object.keys(asRecord(user.impersonateExtra)).map(key => [key, ['']]))
  const extra = conform(user.impersonateExtra, lists, `as-user-extra of user "${user.name}"`)
  for (const [key, values] of Object.entries(extra)) {
    wanted.push([`impersonate-extra-${escape(key)}`, 'as-user-extra', values])
  }
  const headers: Record<string, string[]> = {}
  for (const [header, field, values] of wanted) {
    if (values.length === 0) continue
    const where = `${field} of user "${user.name}"`
    if (!user.impersonateUser) throw new KubeconfigError(`${where} needs a user to impersonate. Set \`as\` too.`)
    if (values.some(value => /\p{Cc}/u.test(value))) throw new KubeconfigError(`${where} holds a control character.`)
    // Node writes a header's characters as one byte each, and the server reads UTF-8.
    headers[header] = values.map(value => Buffer.from(value).toString('latin1'))
  }
  return headers
}

// A header's name cannot hold the `/` of `example.com/team`. The server undoes percent-encoding.
function escape(key: string): string {
  return key.replace(/[^\w.-]/gu, character => Buffer.from(character).toString('hex').replace(/../g, '%$&'))
}
