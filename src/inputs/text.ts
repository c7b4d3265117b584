/** What is wrong with a value. Whoever read the value adds the input's name. */
export class BadValue extends Error {}

// Byte order marks, zero-width characters, direction marks and soft hyphens: they come along with a paste.
const INVISIBLE = /\p{Cf}/gu
const LINE_BREAK = /\r\n?|[\u2028\u2029]/g
const QUOTED = /^(?:"([^"]*)"|'([^']*)'|`([^`]*)`|“([^”]*)”|‘([^’]*)’)$/

/** The text as its author saw it: plain spaces, line feeds, and nothing invisible. */
export function tidy(text: string): string {
  return text
    .replace(INVISIBLE, '')
    .replace(LINE_BREAK, '\n')
    .replace(/[^\S\n]/g, ' ')
    .trim()
}

export function unquote(text: string): string {
  return QUOTED.test(text) ? text.slice(1, -1).trim() : text
}

const CREDENTIAL_SHAPES = [
  /-----BEGIN /,
  /\b(?:apiVersion|current-context|client-key-data|certificate-authority-data)\\?["']?:/,
  /(?:^|[\s{,"'])(?:token|password)["']?: /i,
  /\b(?:gh[pousr]_|github_pat_|glpat-|dckr_pat_)[\w-]{16}/,
  /\beyJ[\w-]{10}/,
  // How a kubeconfig starts in base64: with "apiVersion", or with "kind: Config" or "clusters:".
  /YXBpVmVyc2lv|a2luZDogQ29uZmln|Y2x1c3RlcnM6/,
  // An address with a password, unlike `host:5000/chart@sha256:…`.
  /:\/\/[^\s/:@]*:(?!\d+\/)[^\s@]{0,2000}@/
]

/** Whether this is a kubeconfig, a key, a token or an address with a password, as far as its shape tells. */
export function looksLikeCredential(text: string): boolean {
  return CREDENTIAL_SHAPES.some(shape => shape.test(text))
}

const LONGEST_QUOTATION = 80

function couldBeRandom(word: string): boolean {
  if (word.length > 20) return true
  const capitals = word.replace(/[^A-Z]/g, '').length
  const mixesCases = capitals >= 4 && capitals < word.length
  return (word.length >= 7 && /\d/.test(word) && /[a-z]/i.test(word)) || (word.length >= 8 && mixesCases)
}

/** The value in quotes, or `instead` when it could be a secret: errors end up in comments, which nothing masks. */
export function quote(text: string, instead = 'the value'): string {
  const plain = text.length <= LONGEST_QUOTATION && /^[ -~]*$/.test(text) && !/[@=?]/.test(text)
  return plain && !text.split(/[^a-z\d]+/i).some(couldBeRandom) ? `"${text}"` : instead
}
