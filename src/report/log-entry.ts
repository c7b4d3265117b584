import {logText} from './text.js'

export type LogEntry = {type: 'line' | 'group' | 'warning' | 'notice' | 'error'; text: string} | {type: 'endGroup'}

// GitHub shows ten annotations of each level for a step. The rest are left for the reporters' own troubles.
export const MOST_ANNOTATIONS = 7

/** The only way to make an entry with text, so that all of it is safe. */
export function entry(type: Exclude<LogEntry['type'], 'endGroup'>, text: string): LogEntry {
  return {type, text: logText(text)}
}
