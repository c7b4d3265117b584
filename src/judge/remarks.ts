import type {FailingContainer, ReconcileRequest, Remarks} from './context.js'
import type {Unavailable} from './view.js'

export function unverified(denial: string): string {
  return `${denial}, so any that belong to the release are unverified`
}

/** Collects the remarks of one pass. */
export class RemarkList implements Remarks {
  readonly warnings = new Set<string>()
  readonly doubts = new Set<string>()
  readonly deniedSearches: Unavailable[] = []
  readonly reconcileRequests: ReconcileRequest[] = []
  readonly failingContainers: FailingContainer[] = []
  readonly restartMarks = new Set<string>()

  warn(message: string): void {
    this.warnings.add(message)
  }

  doubt(message: string): void {
    this.warnings.add(message)
    this.doubts.add(message)
  }

  couldNotSearch(denial: Unavailable): void {
    this.deniedSearches.push(denial)
    this.doubt(unverified(denial.message))
  }

  /** For a forbidden read that ends the wait: the reason names it, and nothing is left unverified by it. */
  withdraw(denial: string): void {
    this.warnings.delete(unverified(denial))
  }

  requestReconcile(request: ReconcileRequest): void {
    this.reconcileRequests.push(request)
  }

  wantLog(container: FailingContainer): void {
    this.failingContainers.push(container)
  }

  sawRestarts(mark: string): void {
    this.restartMarks.add(mark)
  }
}
