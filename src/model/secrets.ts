// Redacting anything shorter would eat ordinary words, and show what the secret is by where it struck.
const SHORTEST_SECRET = 6

// These hold our own words, which decisions hang on: the password "rollout" must not spoil `rollout_failed`.
const FIXED_FIELDS = new Set(['command', 'verdict', 'state'])

/** Every credential seen in this run. GitHub masks logs only, so we redact what else we send ourselves. */
export class Secrets {
  private readonly known = new Set<string>()
  private longestFirst: string[] = []

  /** `mask` is told each new secret, before anything could print it. */
  constructor(private readonly mask: (secret: string) => void = () => undefined) {}

  add(value: string): void {
    const secret = value.trim()
    if (secret.length < SHORTEST_SECRET || this.known.has(secret)) return
    this.known.add(secret)
    this.mask(secret)
  }

  redact(text: string): string {
    if (this.longestFirst.length < this.known.size) {
      this.longestFirst = [...this.known].sort((a, b) => b.length - a.length)
    }
    return this.longestFirst.reduce(
      (rest, secret) => (secret.length > rest.length ? rest : rest.replaceAll(secret, '***')),
      text
    )
  }

  /** A copy of plain data with every string redacted. */
  redactAll<T>(data: T): T {
    if (typeof data === 'string') return this.redact(data) as T
    if (Array.isArray(data)) return data.map((item: unknown) => this.redactAll(item)) as T
    if (typeof data !== 'object' || data === null) return data
    return Object.fromEntries(
      Object.entries(data).map(([key, value]: [string, unknown]) => [
        key,
        typeof value === 'string' && FIXED_FIELDS.has(key) ? value : this.redactAll(value)
      ])
    ) as T
  }
}
