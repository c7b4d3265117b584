import type {RolloutDocument} from '../model/document.js'
import {renderPage, type PageOptions} from './page/page.js'

// GitHub drops a summary of more than 1 MiB whole.
const MOST_BYTES = 1_000_000

/** The job summary, in GitHub's Markdown. */
export function renderSummary(documents: readonly RolloutDocument[], options: PageOptions): string {
  return renderPage(documents, options, {bytes: MOST_BYTES, timeline: true, restIsIn: 'the log and the document'})
}
