import type {Fields} from '../config/fields.js'

/** The headers for a user's `as`, `as-uid`, `as-groups` and `as-user-extra`. */
export function impersonationHeaders(user: Fields): Record<string, string[]> {
  const extra = user.child('as-user-extra')
  const wanted: [header: string, field: string, values: string[]][] = [
    ['impersonate-user', 'as', [user.text('as')].filter(Boolean)],
    ['impersonate-uid', 'as-uid', [user.text('as-uid')].filter(Boolean)],
    ['impersonate-group', 'as-groups', user.texts('as-groups')],
    ...extra
      .keys()
      .map((key): [string, string, string[]] => [`impersonate-extra-${escape(key)}`, 'as-user-extra', extra.texts(key)])
  ]
  const headers: Record<string, string[]> = {}
  for (const [header, field, values] of wanted) {
    if (values.length === 0) continue
    if (!user.text('as')) throw user.fault(field, 'needs a user to impersonate. Set `as` too.')
    if (values.some(value => /\p{Cc}/u.test(value))) throw user.fault(field, 'holds a control character.')
    // Node writes a header's characters as one byte each, and the server reads UTF-8.
    headers[header] = values.map(value => Buffer.from(value).toString('latin1'))
  }
  return headers
}

// A header's name cannot hold the `/` of `example.com/team`. The server undoes percent-encoding.
function escape(key: string): string {
  return key.replace(/[^\w.-]/gu, character => Buffer.from(character).toString('hex').replace(/../g, '%$&'))
}
