// The values that errors quote. Any of them may come from a Secret; the path and the broken rule never do.
import {HIDDEN} from './hidden.js'
import {endOfLiteral, lengthOfDump, quoteAt} from './literals.js'

/** Each is followed by one literal. */
const BEFORE_LITERAL = anyOf(
  // The API server's field errors.
  /\b(?:Invalid|Unsupported|Duplicate) value: /,
  /(?:: Not found:|[Ii]nvalid value:?|must be of type [\w,-]{1,40}:) (?=\\*["'])/,
  // Helm's schema check, since 3.18. Earlier ones quote no value.
  /\bat '[^'\n]{0,500}': (?!'(?:allOf|anyOf|oneOf|not|enum|const|contentSchema)' failed)(?=')/,
  // Server-side apply.
  /\bexpected string, got (?=&value\.)|duplicate entries for key \[=/,
  // YAML and JSON.
  /invalid map key: |cannot unmarshal number (?!into )|(?:invalid character|trying to unmarshal) (?=\\*["'])/,
  // Go's parsers, as templates, admission and the container runtime call them.
  /(?:: parsing|parsing time|cannot parse|unable to cast|unknown unit|(?:invalid|in) duration) (?=\\*")/,
  /(?:invalid (?:port|URL escape|environment variable)|end of array index:) (?=\\*")/,
  // Whole objects and patches.
  /applying patch:[;\s]{1,4}|(?=\[?\{\\{0,7}"(?:apiVersion|metadata|data|stringData|spec|op|\$[\w/]{1,80})\\{0,7}":)/,
  /(?=\bmap\[(?:string|interface \{\})\](?:string|interface \{\})\{|\bcore\.[A-Z]\w{1,40}\{)/
)

// These say what kind of value it was, and give none away.
const HARMLESS = /^(?:null|true|false|\\*["'](?:|null|string|integer|number|boolean|object|array)\\*["'])$/

const LINE_END = /\n|; /g

/** What stands between the two is a value that nothing has escaped. Without the second, the rest of the text is. */
const ENCLOSED: readonly (readonly [RegExp, RegExp?])[] = [
  [/cannot (?:unmarshal|decode) !!?\w{1,20} `/g, /` (?:into|as a) /g],
  // A password that begins with `*` reads as an alias.
  [/unknown anchor '/g, /' referenced/g],
  [/yaml: anchor '/g, /' value contains itself/g],
  [/unsupported map key of type: \S{1,40} key: /g],
  // Helm's schema check: a number, and why a string is not of its format.
  [/\b(?:(?:exclusiveM|m)(?:in|ax)imum|multipleOf): got /g, /, want /g],
  [/\*' is not valid [\w-]{1,30}: /g, LINE_END],
  [/range can't iterate over /g, LINE_END],
  // Helm, where a subchart's values are no map.
  [/\btype mismatch on \S{1,300}: (?=%!|\[)/g],
  // Flux hands a value with a `targetPath` to Helm's `--set` parser, which takes what follows a comma for a key.
  [/\bkey (?:map )?"(?=(?:(?!key )[^\n]){0,1000}?" has no value)/g, /" has no value/g],
  // Argo CD quotes the command that failed.
  [/ --set(?:-string|-json|-literal)? [^\s=]{1,300}=| --password[ =]/g, / --[a-z]|` failed/g],
  // The JSON parser of older API servers.
  [/(?:byte of|bigger context) \.\.\.\|/g, /\|\.\.\./g],
  [/Object '(?:Kind|apiVersion)' is missing in |missing (?:kind|metadata\.name) in object /g],
  // The difference between two specs of a pod or a claim.
  [/@@ -\d{1,6},\d{1,6} \+\d{1,6},\d{1,6} @@/g]
]

const GO_MAP = /\[?\bmap\[(?!string\])[^\s[\]:]{1,300}:/
const AFTER_GO_MAPS = /(doesn't match \$setElementOrder list|does not contain declared merge key)/
const APPLIED_VALUE = /(\bexpected (?:map|list|boolean|any scalar|string), got )(?=&\{)/

export function hideQuotedValues(text: string): string {
  if (!text.includes(' ')) return text
  const rest = ENCLOSED.reduce((left, [before, after]) => hideEnclosed(left, before, after), hideLiterals(text))
  return hideAppliedValues(hideGoMaps(rest))
}

function anyOf(...patterns: RegExp[]): RegExp {
  return new RegExp(patterns.map(({source}) => source).join('|'), 'g')
}

function find(pattern: RegExp, text: string, from: number): {start: number; end: number} | undefined {
  pattern.lastIndex = from
  const match = pattern.exec(text)
  return match ? {start: match.index, end: match.index + match[0].length} : undefined
}

function hideLiterals(text: string): string {
  let result = ''
  let done = 0
  // The rule that a value breaks may quote it once more.
  let hideEcho = (rule: string): string => rule
  for (let before = find(BEFORE_LITERAL, text, 0); before; before = find(BEFORE_LITERAL, text, done)) {
    const start = before.end
    const end = endOfLiteral(text, start)
    const value = text.slice(start, end)
    const quote = quoteAt(text, start) ?? ''
    const shown = value === '' || HARMLESS.test(value) ? value : quote + HIDDEN + quote
    result += hideEcho(text.slice(done, start)) + shown
    hideEcho = rule => (quote ? rule.replaceAll(value, shown) : rule)
    done = end
  }
  return result + hideEcho(text.slice(done))
}

function hideEnclosed(text: string, before: RegExp, after: RegExp | undefined): string {
  let result = ''
  let done = 0
  for (let opening = find(before, text, 0); opening; opening = find(before, text, done)) {
    result += text.slice(done, opening.end) + HIDDEN
    done = (after && find(after, text, opening.end)?.start) ?? text.length
  }
  return result + text.slice(done)
}

/** A patch that cannot be made or merged is printed whole, with every `env` value in it. */
function hideGoMaps(text: string): string {
  if (!text.includes('map[')) return text
  const hide = (piece: string): string => {
    const start = piece.search(GO_MAP)
    if (start < 0) return piece
    return piece.slice(0, start) + HIDDEN + piece.slice(start + lengthOfDump(piece.slice(start), '[', ']'))
  }
  return text.split(AFTER_GO_MAPS).map(hide).join('')
}

/** Server-side apply prints a value of the wrong type as `&{value}`. */
function hideAppliedValues(text: string): string {
  const hide = (piece: string, index: number): string =>
    index > 0 && index % 2 === 0 ? HIDDEN + piece.slice(lengthOfDump(piece, '{', '}')) : piece
  return text.split(APPLIED_VALUE).map(hide).join('')
}
