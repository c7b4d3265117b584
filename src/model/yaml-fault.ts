import {YAMLException} from 'js-yaml'
import {UNMARKED_UTF16} from './decode.js'

/**
 * Why the YAML library refused a file, to follow the file's name. The library's own message quotes the lines around the
 * fault, credentials included.
 */
export function yamlFault(error: unknown): string {
  if (!(error instanceof YAMLException) || !error.mark) return 'is not valid YAML.'
  const {buffer, position, line, column} = error.mark
  if (buffer.includes('\0')) return UNMARKED_UTF16
  const place = `line ${line + 1}, column ${column + 1}`
  if (buffer.startsWith('```', position)) return `has a Markdown fence (${place}). Remove it.`
  if (error.reason === 'duplicated mapping key') {
    // A credential that a slip has made a key does not look like a field's name.
    const key = /^["']?([a-z][a-zA-Z-]{0,29})["']? *:/.exec(buffer.slice(position))?.[1]
    return `repeats ${key ? `the key "${key}"` : 'a key'} (${place}). Remove one, or put a line of --- between pasted files.`
  }
  // A reason quotes an alias or a tag after one of these characters, and a token can be taken for either.
  const reason = error.reason.replace(/ ?(?:["!]|:(?!'))[^]*/, '')
  const unseen = buffer.includes('\u00A0') ? ' It holds no-break spaces, which YAML does not take for spaces.' : ''
  const broken = buffer.includes('\uFFFD') ? ' It holds bytes that are not of its encoding. Save it as UTF-8.' : ''
  return `is not valid YAML (${place}): ${reason}.${unseen}${broken}`
}
