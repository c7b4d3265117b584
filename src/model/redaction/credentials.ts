// Finds the credentials of this run in text that others have written.
import {HIDDEN} from './hidden.js'

/** Anything shorter also turns up inside ordinary words, so it counts only where it stands alone. */
export const SHORTEST_DISTINCTIVE = 6

const ALPHANUMERIC = /[\p{L}\p{N}]/u
const ELLIPSES = ['…', '...']

export class Credentials {
  private readonly long: string[]
  private readonly spaced: RegExp[]
  private readonly short: RegExp[]

  constructor(secrets: Iterable<string>) {
    const spellings = [...new Set([...secrets].flatMap(spellingsOf))].sort((a, b) => b.length - a.length)
    this.long = spellings.filter(({length}) => length >= SHORTEST_DISTINCTIVE)
    // Messages are put on one line, with a space or a semicolon for each break.
    this.spaced = this.long
      .filter(secret => /\s/.test(secret))
      .map(secret => new RegExp(secret.split(/\s+/).map(literal).join(';?\\s+'), 'g'))
    this.short = spellings.filter(({length}) => length < SHORTEST_DISTINCTIVE).map(asWholeWord)
  }

  /** Those that are long enough to be no accident, also where a cut has left only one end. */
  hideLong(text: string): string {
    let rest = this.spaced.reduce((left, pattern) => left.replace(pattern, HIDDEN), text)
    for (const secret of this.long) if (secret.length <= rest.length) rest = rest.replaceAll(secret, HIDDEN)
    return ELLIPSES.reduce((left, ellipsis) => (left.includes(ellipsis) ? this.hideCut(left, ellipsis) : left), rest)
  }

  hideShort(text: string): string {
    return this.short.reduce((rest, pattern) => rest.replace(pattern, HIDDEN), text)
  }

  private hideCut(text: string, ellipsis: string): string {
    let pieces = text.split(ellipsis)
    for (const secret of this.long) {
      if (text.includes(secret.slice(0, SHORTEST_DISTINCTIVE)))
        pieces = pieces.map((piece, index, all) => (index < all.length - 1 ? hideHead(piece, secret) : piece))
      if (text.includes(secret.slice(-SHORTEST_DISTINCTIVE)))
        pieces = pieces.map((piece, index) => (index > 0 ? hideTail(piece, secret) : piece))
    }
    return pieces.join(ellipsis)
  }
}

/** As it is, as a quoted string holds it, and as a URL does. */
function spellingsOf(secret: string): string[] {
  return [secret, JSON.stringify(secret).slice(1, -1), encodeURIComponent(secret.replace(/\p{Cs}/gu, '\ufffd'))]
}

function literal(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')
}

function asWholeWord(secret: string): RegExp {
  if (!ALPHANUMERIC.test(secret)) return new RegExp(`(?<![^\\s"'=])${literal(secret)}(?![^\\s"'])`, 'gu')
  // `%3A`, `\n` and a colour end in a letter, and still part two words.
  const word = `(?<=^|[^\\p{L}\\p{N}]|%[\\dA-F]{2}|\\\\[nrt]|\\[[\\d;]{0,20}m)${literal(secret)}(?![\\p{L}\\p{N}])`
  // A version or an address is one word.
  return new RegExp(/^\d+$/.test(secret) ? `(?<!\\d\\.)${word}(?!\\.\\d)` : word, 'gu')
}

function hideHead(piece: string, secret: string): string {
  for (let length = Math.min(piece.length, secret.length); length >= SHORTEST_DISTINCTIVE; length--)
    if (piece.endsWith(secret.slice(0, length))) return piece.slice(0, -length) + HIDDEN
  return piece
}

function hideTail(piece: string, secret: string): string {
  for (let length = Math.min(piece.length, secret.length); length >= SHORTEST_DISTINCTIVE; length--)
    if (piece.startsWith(secret.slice(-length))) return HIDDEN + piece.slice(length)
  return piece
}
