import type {Clock} from '../model/clock.js'
import type {FinalSnapshot, Snapshot} from '../model/snapshot.js'
import {causeWords, grouped, warningsOf} from '../report/causes.js'
import {endingEntries} from '../report/log-ending.js'
import {entry, type LogEntry} from '../report/log-entry.js'
import {Narrator} from '../report/log.js'
import {renderTable} from '../report/terminal.js'

/** As much of stderr as a display needs. */
export interface Screen {
  isTTY?: boolean
  columns?: number
  rows?: number
  write(text: string): unknown
}

/** Shows a wait's progress. */
export interface Display {
  update(snapshots: readonly Snapshot[]): void
  /** Called every second. */
  tick(): void
  print(entries: readonly LogEntry[]): void
  end(snapshots: readonly FinalSnapshot[]): void
}

export function createDisplay(screen: Screen, env: NodeJS.ProcessEnv, clock: Clock): Display {
  // Some CI systems give a job a terminal, and keep every redraw in its log.
  const redraws = screen.isTTY && screen.columns && screen.rows && env.TERM !== 'dumb' && !env.CI
  return redraws ? new LiveTable(screen, clock, !env.NO_COLOR) : lineByLine(screen, clock)
}

const PREFIXES = {line: '', group: '', notice: '', warning: 'warning: ', error: 'error: '}

function textOf(entries: readonly LogEntry[]): string {
  return entries.map(item => (item.type === 'endGroup' ? '' : `${PREFIXES[item.type]}${item.text}\n`)).join('')
}

function lineByLine(screen: Screen, clock: Clock): Display {
  const narrator = new Narrator()
  const print = (entries: readonly LogEntry[]): void => {
    if (entries.length > 0) screen.write(textOf(entries))
  }
  return {
    print,
    update: snapshots => print(narrator.changes(snapshots, clock.now())),
    tick: () => print(narrator.heartbeat(clock.now())),
    end: snapshots => print(narrator.ending(snapshots, clock.now()))
  }
}

/** A table at the foot of the terminal, redrawn in place. What must stay is printed above it. */
class LiveTable implements Display {
  private snapshots: readonly Snapshot[] = []
  private drawn: string[] = []
  private readonly warned = new Set<string>()

  constructor(
    private readonly screen: Screen,
    private readonly clock: Clock,
    private readonly colour: boolean
  ) {}

  update(snapshots: readonly Snapshot[]): void {
    this.snapshots = snapshots
    this.print(this.newWarnings())
  }

  tick(): void {
    this.print([])
  }

  print(entries: readonly LogEntry[]): void {
    const {columns = 0, rows = 0} = this.screen
    // The cursor rests on the line below the table.
    const table = renderTable(this.snapshots, {now: this.clock.now(), columns, rows: rows - 1, colour: this.colour})
    if (entries.length === 0 && table.join('\n') === this.drawn.join('\n')) return
    const erase = this.drawn.length > 0 ? `\r\u001b[${this.drawn.length}A\u001b[J` : ''
    this.screen.write(erase + textOf(entries) + table.map(line => `${line}\n`).join(''))
    this.drawn = table
  }

  end(snapshots: readonly FinalSnapshot[]): void {
    // A run that was refused has drawn nothing, and has nothing to draw.
    const hasTable = this.drawn.length > 0
    if (hasTable) this.update(snapshots)
    this.screen.write((hasTable ? '\n' : '') + textOf(endingEntries(snapshots, this.clock.now())))
  }

  private newWarnings(): LogEntry[] {
    const fresh = warningsOf(this.snapshots).filter(warning => !this.warned.has(JSON.stringify(warning)))
    for (const warning of fresh) this.warned.add(JSON.stringify(warning))
    return grouped(fresh).map(warning => entry('warning', causeWords(warning)))
  }
}
