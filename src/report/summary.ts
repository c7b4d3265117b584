import type {FinalSnapshot} from '../model/snapshot.js'
import {renderPage, type PageOptions} from './page/page.js'

// GitHub drops a summary of more than 1 MiB whole.
const MOST_BYTES = 1_000_000

/** The job summary, in GitHub's Markdown. */
export function renderSummary(snapshots: readonly FinalSnapshot[], options: PageOptions): string {
  return renderPage(snapshots, options, {bytes: MOST_BYTES, timeline: true, restIsIn: 'the log and the document'})
}
