// Credentials in URLs. Those that errors quote are often the ones that do not parse, so no parser can find them.
import {trimEndOf, withoutEscapes} from '../text.js'
import {HIDDEN} from './hidden.js'

// A quote ends a word only where punctuation follows, since a password may hold one.
const WORD = /(?:[^\s"]|"(?![\s,:;)}\]]|$))+/g
const AFTER_SCHEME = /(:\/\/|:\\\/\\\/)/
const CLOSING_PUNCTUATION = '.,:;\'"`)]}>\\'

// What follows the @ of `app@sha256:…`, `main@sha1:…` and `web@1.2.0`.
const DIGEST = /^sha\d+:/
const VERSION = /^v?\d+(?:\.\d+){0,2}(?:[-+][\w.+-]*)?(?![\w-]|\.\w)/
const DOMAIN = /^(?:[\w-]+\.)+(?:[a-z]{2,}|\d+)(?![\w-])/i
const HOST_AND_MORE = /^(?:[\w-]+(?::\d|\/)|\[[\da-f:]+\]|(?:tcp|unix)\()/i
const HOST_AND_PORT = /^(?:\[[\da-f:]*\]|[^:]*)(?::\d+)?$/i
const LONGEST_HOST = 260

// Any other parameter may be a signature or a token: there are too many names for those to list them.
const PLAIN_PARAMETER =
  /^(?:ref|rev|tag|branch|path|depth|(?:api-)?version|format|scope|service|ns|namespace|timeout(?:Seconds)?|limit|page|per_page|watch|(?:label|field)Selector|resourceVersion|fieldManager|fieldValidation|dryRun|force|verbose|full|sslmode)$/
// A heading, a line, or a place in a JSON schema.
const PLAIN_FRAGMENT = /^#(?:[a-z-]*(?:-\d+)?|L\d+|\/[\w$/-]*)$/
const TOKEN_IN_PATH =
  /(hooks\.slack\.com\/[a-z]+\/|discord(?:app)?\.com\/api\/webhooks\/|api\.telegram\.org\/bot|\.office\.com\/webhook\w{0,2}\/)[\w/:@-]+/g
const ENTITLEMENT = /(dl\.cloudsmith\.io\/)(?!(?:public|basic)\/)\w+/g

const SPACED_PASSWORD = /((["'`])[a-z][a-z\d+]{0,15}:\/\/)[^\s:/@"'`]{1,256}:(?!\d+\b)(?:(?!\2)[^\n@]){1,256}@/gi
// Without quotes around the URL, only a few words can be taken for one password.
const BARE_SPACED_PASSWORD = /(:\/\/)[^\s:/@"'`[]{1,256}:(?!\d+\b)[^\s@]{1,64}(?: [^\s@]{1,64}){1,3}@(?=[\w-]+[.:/])/g
const ENCODED_USERINFO = /(%3A%2F%2F)(?:(?!%2F)[\w.~%+-]){1,2048}%40/gi
const ESCAPED_AT = /(:\/\/)[^\s/@"]{1,2048}(?=\\u0040)/g

/** The text without the user, password, query values and fragment of any URL in it. Hosts and paths stay. */
export function hideInUrls(text: string): string {
  if (!/[@?#%]|:\/\//.test(text)) return text
  return text
    .replace(SPACED_PASSWORD, `$1${HIDDEN}@`)
    .replace(BARE_SPACED_PASSWORD, `$1${HIDDEN}@`)
    .replace(ENCODED_USERINFO, `$1${HIDDEN}%40`)
    .replace(ESCAPED_AT, `$1${HIDDEN}`)
    .replace(TOKEN_IN_PATH, `$1${HIDDEN}`)
    .replace(ENTITLEMENT, `$1${HIDDEN}`)
    .replace(WORD, (word: string, at: number, whole: string) => {
      const [before = '', ...rest] = word.split(AFTER_SCHEME)
      if (rest.length === 0) return hideWithoutScheme(word, whole.slice(Math.max(0, at - 8), at))
      return before + hideParameters(rest.map((part, index) => (index % 2 ? hideUserinfo(part) : part)).join(''))
    })
}

/** A field that is one URL, or `user@host:path`, with nothing left that could be a credential. */
export function bareUrl(url: string): string {
  const text = withoutEscapes(url).trim()
  const [scheme = ''] = /^[a-z][a-z\d+]*:\/\//i.exec(text) ?? []
  const rest = text.slice(scheme.length)
  return scheme + (rest.slice(userinfoEnd(rest) + 1).split(/[?#]/, 1)[0] ?? '')
}

/** Where the @ before the host is, in what follows a scheme; -1 without one. */
function userinfoEnd(rest: string): number {
  const [authority = ''] = rest.split(/[/?#]/, 1)
  // `me:1234/more@host` is more likely than an @ in the path of a host that has a port and no domain.
  const hasPassword = !HOST_AND_PORT.test(authority) || /^[\w-]+:/.test(authority)
  const startsWithHost = DOMAIN.exec(authority.slice(0, LONGEST_HOST))?.[0] === authority
  let lastResort = -1
  // From the right, since a password may hold an @ or a slash of its own.
  for (let at = rest.lastIndexOf('@'); at > 0; at = rest.lastIndexOf('@', at - 1)) {
    const after = rest.slice(at + 1, at + LONGEST_HOST)
    if (DIGEST.test(after)) continue
    if (at < authority.length) return at
    if (VERSION.test(after)) continue
    if (!startsWithHost && (DOMAIN.test(after) || HOST_AND_MORE.test(after))) return at
    if (hasPassword) lastResort = Math.max(lastResort, at)
  }
  return lastResort
}

function hideUserinfo(rest: string): string {
  const end = userinfoEnd(rest)
  if (end >= 0) return rest.slice(0, end) === 'git' ? rest : HIDDEN + rest.slice(end)
  // Cut off before its @.
  return rest.replace(/^[^:/[]*:(?!\d+(?:[/…]|\.\.\.)).*?(?=…|\.\.\.)/, HIDDEN)
}

/** `user:password@host/path` and `token@host:path`, but no image, revision, mail address or context's name. */
function hideWithoutScheme(word: string, precededBy: string): string {
  const [opening = ''] = /^(?:[\w-]+=(?!=|@)|[:,](?="))?[\\"'`([]*(?:\/\/)?/.exec(word) ?? []
  const rest = word.slice(opening.length)
  const end = userinfoEnd(rest)
  const isSecret = end >= 0 && isLogin(rest.slice(0, end), rest.slice(end + 1, end + LONGEST_HOST), precededBy)
  const left = isSecret ? opening + HIDDEN + rest.slice(end) : word
  return /[\w/][?#][\w.-]+=/.test(left) && /[./]/.test(left) ? hideParameters(left) : left
}

function isLogin(userinfo: string, after: string, precededBy: string): boolean {
  if (userinfo === 'git' || VERSION.test(after)) return false
  const domain = DOMAIN.exec(after)?.[0]
  const path = after.slice(domain?.length)
  if (/^[^:/]*:/.test(userinfo)) {
    // The API server names a user as `oidc:alice@example.com`, and Google a `serviceAccount:` likewise.
    const isPerson = /\buser $/i.test(precededBy) || /^(?:mailto|oidc|serviceAccount):/.test(userinfo)
    return domain === undefined ? HOST_AND_MORE.test(after) : !isPerson
  }
  return domain !== undefined && !userinfo.includes('/') && /^(?::[\w~/]|\/[^/]+\/|\/.*\.git\b)/.test(path)
}

function hideParameters(url: string): string {
  const start = url.search(/[?#]|[&;][\w.-]+=/)
  if (start < 0) return url
  const parameters = trimEndOf(url.slice(start), CLOSING_PUNCTUATION)
  const hidden = parameters.replace(/([?#&;]|\\u0026)((?:(?!\\u0026)[^?#&;])+)/g, hideParameter)
  return url.slice(0, start) + hidden + url.slice(start + parameters.length)
}

function hideParameter(whole: string, separator: string, parameter: string): string {
  const name = /^[\w.-]{1,40}(?==[^=])/.exec(parameter)?.[0]
  const isPlain = PLAIN_PARAMETER.test(name ?? parameter)
  if (isPlain || PLAIN_FRAGMENT.test(whole)) return whole
  return separator + (name === undefined ? HIDDEN : `${name}=${HIDDEN}`)
}
