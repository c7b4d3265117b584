import {clip} from '../model/text.js'
import {entry, type LogEntry} from './log-entry.js'
import {joined} from './text.js'

const LONGEST_LINE = 2000

/** Plain lines, since a group of its own would end the one that is open. */
export function podLogEntries(
  installation: string,
  log: {namespace: string; pod: string; container: string; text: string}
): LogEntry[] {
  const title = joined(' on ', [`Log of container ${log.container} in Pod ${log.namespace}/${log.pod}`, installation])
  const lines = log.text.trimEnd().split(/\r\n|\r|\n/)
  return [`${title}:`, ...lines.map(line => `  | ${clip(line, LONGEST_LINE)}`)].map(text => entry('line', text))
}
