import type {RolloutDocument} from '../model/document.js'
import {passes} from '../model/verdict.js'
import {causeWords, diagnoses, grouped, messages, nextSteps, type Cause} from './causes.js'
import {entry, MOST_ANNOTATIONS, type LogEntry} from './log-entry.js'
import {isQuotedIn, isToldByProblems, rowsOf} from './rows.js'
import {tally, titleOf, worstFirst} from './standing.js'
import {aside, joined} from './text.js'
import {timeTaken} from './time.js'

function levelOf({verdict}: RolloutDocument): 'line' | 'notice' | 'error' {
  if (verdict === 'paused') return 'notice'
  return passes(verdict) ? 'line' : 'error'
}

function verdictWords(document: RolloutDocument, now: number): string {
  const outcome = joined(' after ', [document.verdict, timeTaken([document], now)])
  return joined(': ', [`${titleOf(document, [document])} ${aside([outcome])}`, document.reason])
}

function listed(heading: string, causes: Cause[]): LogEntry[] {
  if (causes.length === 0) return []
  return [entry('line', heading), ...causes.map(cause => entry('line', `  - ${causeWords(cause)}`))]
}

/** The verdict of each installation, worst first, then why and what to do. */
export function endingEntries(documents: readonly RolloutDocument[], now: number): LogEntry[] {
  const ranked = worstFirst(documents)
  const [worst] = ranked
  if (!worst) return []
  const fleet = documents.length > 1
  const rows = ranked
    .filter(({verdict}) => verdict !== 'rolled_out')
    .flatMap(document =>
      rowsOf(document).map(row => ({row, document, installation: fleet ? document.installation : ''}))
    )
  const unsaid = rows.filter(({row, document}) => !isQuotedIn(document.reason, row) && !isToldByProblems(row))
  return [
    ...(fleet ? [entry(levelOf(worst), joined('. ', [titleOf(worst, documents), tally(documents)]))] : []),
    ...ranked.map((document, index) =>
      entry(index < MOST_ANNOTATIONS ? levelOf(document) : 'line', verdictWords(document, now))
    ),
    ...listed('Why:', grouped([...diagnoses(rows), ...messages(unsaid)])),
    ...listed('Next:', grouped(nextSteps(rows)))
  ]
}
