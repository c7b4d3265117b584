import {oneLine} from '../model/text.js'

/** One line of at most so many characters, without those outside Unicode's basic plane, which statuses refuse. */
export function fitLine(text: string, most: number): string {
  const line = oneLine(text.replace(/[\u{10000}-\u{10ffff}]/gu, ''))
  return line.length > most ? `${line.slice(0, most - 1)}…` : line
}
