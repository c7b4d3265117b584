import type {Span} from '../../model/document.js'
import type {Snapshot} from '../../model/snapshot.js'
import {clip, oneLine} from '../../model/text.js'
import {joined} from '../text.js'
import {between, momentOf, startOf} from '../time.js'
import {blocks, small} from './markdown.js'

// More bars than this are no longer read, and GitHub refuses to draw a very long chart.
const MOST_BARS = 40
const LONGEST_LABEL = 44
// Mermaid does not make room for section names by itself.
const PIXELS_PER_CHARACTER = 7
const HOUR_MS = 3_600_000
const TICKS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21_600]
const MOST_TICKS = 10

const ACTIVITIES: Record<Span['activity'], string> = {
  tagging: 'tagging',
  publishing: 'publishing',
  fetching: 'fetching',
  deploying: 'deploying',
  starting: 'starting workloads',
  // A label that began with the cluster's own text could begin with a keyword.
  step: '›'
}

/** Times are milliseconds since the wait began. */
interface Bar {
  section: string
  label: string
  from: number
  to: number
  unfinished: boolean
}

/** Only characters that mean nothing to Mermaid or Markdown. `%%` would start a comment or a directive. */
function chartText(text: string): string {
  return clip(oneLine(text.replace(/[^\w ./%+-]|%(?=%)/g, ' ')), LONGEST_LABEL)
}

/** Without a zone, Mermaid reads and prints this as local time alike, so the axis starts at zero everywhere. */
function chartTime(ms: number): string {
  return new Date(Date.UTC(2000, 0, 1) + ms).toISOString().slice(0, -1)
}

function barsOf(snapshots: readonly Snapshot[], now: number): Bar[] {
  const start = startOf(snapshots)
  const fleet = snapshots.length > 1
  const bars = new Map<string, Bar>()
  for (const snapshot of snapshots) {
    for (const {subject, activity, detail, startedAt, finishedAt} of snapshot.timeline) {
      const from = Math.max(Date.parse(startedAt) - start, 0)
      const to = (finishedAt ? Date.parse(finishedAt) : momentOf(snapshot, now)) - start
      if (!(to > from) || (fleet && activity === 'step')) continue
      // In a fleet, one bar spans all of an installation's deployments, and the shared release is drawn once.
      const section = fleet && subject !== 'release' ? snapshot.installation : subject
      const label = joined(' ', [ACTIVITIES[activity], chartText(detail)])
      const key = JSON.stringify([section, label, fleet || from])
      const other = bars.get(key) ?? {from, to, unfinished: false}
      const unfinished = other.unfinished || !finishedAt
      bars.set(key, {section, label, from: Math.min(from, other.from), to: Math.max(to, other.to), unfinished})
    }
  }
  return [...bars.values()]
}

function task({label, from, to, unfinished}: Bar): string {
  const took = between(from, to)
  const text = joined(' · ', [label, took !== '0s' && took, unfinished && 'unfinished'])
  return `  ${text} :${unfinished ? 'active, ' : ''}${chartTime(from)}, ${chartTime(to)}`
}

function tickInterval(lengthMs: number): string {
  const seconds = TICKS.find(tick => tick * 1000 * MOST_TICKS >= lengthMs)
  if (seconds === undefined) return '1day'
  if (seconds >= 3600) return `${seconds / 3600}hour`
  return seconds >= 60 ? `${seconds / 60}minute` : `${seconds}second`
}

/** Where the time went, as a Mermaid chart. Empty when one bar would be all of it. */
export function timelineSection(snapshots: readonly Snapshot[], now: number): string {
  const all = barsOf(snapshots, now)
  if (all.length < 2) return ''
  const longest = new Set(all.toSorted((a, b) => b.to - b.from - (a.to - a.from)).slice(0, MOST_BARS))
  const bars = all.filter(bar => longest.has(bar)).sort((a, b) => a.from - b.from)
  const sections = [...new Set(bars.map(bar => bar.section))]
  const end = Math.max(...bars.map(bar => bar.to))
  const leftPadding = 20 + PIXELS_PER_CHARACTER * Math.max(...sections.map(section => chartText(section).length))
  const chart = [
    '```mermaid',
    `%%{init: ${JSON.stringify({gantt: {leftPadding, rightPadding: 30, fontSize: 12, sectionFontSize: 12}})}}%%`,
    'gantt',
    '  dateFormat YYYY-MM-DDTHH:mm:ss.SSS',
    `  axisFormat ${end < HOUR_MS ? '%M:%S' : '%Hh%M'}`,
    `  tickInterval ${tickInterval(end)}`,
    '  todayMarker off',
    ...sections.flatMap(section => [
      `  section ${chartText(section) || '-'}`,
      ...bars.filter(bar => bar.section === section).map(task)
    ]),
    '```'
  ]
  const cut = bars.length < all.length && small(`The longest ${bars.length} of ${all.length} stretches.`)
  return blocks(['#### Where the time went', chart.join('\n'), cut])
}
