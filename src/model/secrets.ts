// Redacting anything shorter would eat ordinary words, and show what the secret is by where it struck.
const SHORTEST_SECRET = 6

/** Every credential seen in this run. GitHub masks logs only, so we redact what else we send ourselves. */
export class Secrets {
  private longestFirst: string[] = []

  /** `mask` is told each new secret, before anything could print it. */
  constructor(private readonly mask: (secret: string) => void = () => undefined) {}

  add(value: string): void {
    const secret = value.trim()
    if (secret.length < SHORTEST_SECRET || this.longestFirst.includes(secret)) return
    this.longestFirst = [...this.longestFirst, secret].sort((a, b) => b.length - a.length)
    this.mask(secret)
  }

  redact(text: string): string {
    return this.longestFirst.reduce((rest, secret) => rest.replaceAll(secret, '***'), text)
  }

  /** A copy of plain data with every string redacted. */
  redactAll<T>(data: T): T {
    if (typeof data === 'string') return this.redact(data) as T
    if (Array.isArray(data)) return data.map((item: unknown) => this.redactAll(item)) as T
    if (typeof data !== 'object' || data === null) return data
    return Object.fromEntries(Object.entries(data).map(([key, value]) => [key, this.redactAll<unknown>(value)])) as T
  }
}
