import type {Snapshot} from '../model/snapshot.js'
import {renderPage, type PageOptions} from './page/page.js'

// GitHub takes 65,536; the difference leaves room for the hidden marker.
const MOST_BYTES = 64_000

/** The pull request's comment, in GitHub's Markdown. Of a pending wait, only a pause's time left moves with the clock. */
export function renderComment(snapshots: readonly Snapshot[], options: PageOptions): string {
  return renderPage(snapshots, options, {bytes: MOST_BYTES, timeline: false, restIsIn: "the run's summary and log"})
}
