// Where a value ends that a Go program has printed. One that was cut off runs to the end of the text.

const OPENING_QUOTE = /(\\*)(["'])/y

/** The quote that opens a string at this place, with the backslashes that further rounds of quoting have added. */
export function quoteAt(text: string, start: number): string | undefined {
  OPENING_QUOTE.lastIndex = start
  return OPENING_QUOTE.exec(text)?.[0]
}

/** The end of a string, a number, JSON, or a Go literal such as `[]string{"a"}`, whose strings are all quoted. */
export function endOfLiteral(text: string, start: number): number {
  const quote = quoteAt(text, start)
  if (quote) return endOfString(text, start, quote)
  let depth = 0
  for (let at = start; at < text.length; at++) {
    const character = text.charAt(at)
    if (character === '"') at = endOfString(text, at, '\\'.repeat(backslashesBefore(text, at)) + '"', 1) - 1
    else if ('{[('.includes(character)) depth++
    else if ('}])'.includes(character) && --depth < 0) return at
    else if (depth === 0 && /[\s:,;]/.test(character) && !text.startsWith(' {}', at)) return at
  }
  return text.length
}

function endOfString(text: string, start: number, quote: string, opening = quote.length): number {
  const mark = quote.slice(-1)
  for (let at = text.indexOf(mark, start + opening); at >= 0; at = text.indexOf(mark, at + 1)) {
    // Each round of quoting doubles the backslashes before a quote, and adds one.
    if (backslashesBefore(text, at) % (2 * quote.length) === quote.length - 1) return at + 1
  }
  return text.length
}

function backslashesBefore(text: string, at: number): number {
  let count = 0
  while (text.charAt(at - count - 1) === '\\') count++
  return count
}

/**
 * The length of the dump that the text begins with, such as `map[a:b]`. Its strings are not quoted and may hold
 * brackets themselves, so it runs to the last closing one.
 */
export function lengthOfDump(text: string, open: string, close: string): number {
  const isCutOff = text.split(open).length > text.split(close).length
  return isCutOff ? text.length : text.lastIndexOf(close) + 1
}
