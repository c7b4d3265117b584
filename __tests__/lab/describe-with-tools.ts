import {describe, test} from '@jest/globals'
import {tool} from './tools.js'

/**
 * A `describe` that needs real programs. Without them it says what it skipped, or fails under CI.
 * `obstacle` is asked once they are all there, and names whatever else is in the way.
 */
export function describeWithTools(
  names: readonly string[],
  title: string,
  body: () => void,
  obstacle?: () => string | undefined
): void {
  const missing = whyMissing(names) || obstacle?.()
  if (!missing) return describe(title, body)
  if (process.env.CI) {
    return test(title, () => {
      throw new Error(`CI skips nothing, but ${missing}`)
    })
  }
  // Jest hides the console of a file whose tests are all skipped.
  process.stderr.write(`SKIPPED "${title}": ${missing}\n`)
  describe.skip(title, body)
}

/** Programs that are missing for the same reason are named together. */
function whyMissing(names: readonly string[]): string {
  const byReason = new Map<string, string[]>()
  for (const name of names) {
    try {
      tool(name)
    } catch (error) {
      const reason = String((error as Error).cause ?? error)
      byReason.set(reason, [...(byReason.get(reason) ?? []), name])
    }
  }
  return [...byReason].map(([reason, missing]) => `PATH has no ${missing.join(', ')}, and ${reason}`).join('; ')
}
