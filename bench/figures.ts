/** One line of the table that the benchmark prints. */
export interface Figure {
  work: string
  measured: string
  target?: string
  met?: boolean
}

export type Benchmark = (options: {runs: number; minutes: number}) => Promise<Figure[]>

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b)
  return (sorted[Math.floor((sorted.length - 1) / 2)] + sorted[Math.floor(sorted.length / 2)]) / 2
}

/** Runs each contender in turn, again and again, so that all meet the same noise. The first turn only warms up. */
export async function interleave<Name extends string, T>(
  runs: number,
  contenders: Record<Name, () => Promise<T>>
): Promise<Record<Name, T[]>> {
  const names = Object.keys(contenders) as Name[]
  const results = Object.fromEntries(names.map(name => [name, [] as T[]])) as Record<Name, T[]>
  for (let run = 0; run <= runs; run++) {
    for (const name of names) {
      const result = await contenders[name]()
      if (run > 0) results[name].push(result)
    }
  }
  return results
}

export function ms(value: number): string {
  return `${Math.round(value).toLocaleString('en')} ms`
}

/** The ratio of the medians, against a limit if there is one. */
export function compare(work: string, ours: number[], peer: string, theirs: number[], most?: number): Figure {
  const ratio = median(ours) / median(theirs)
  const measured = `${ms(median(ours))}; ${peer} ${ms(median(theirs))}; ratio ${ratio.toFixed(2)}`
  return {work, measured, ...(most !== undefined && {target: `at most ${most}`, met: ratio <= most})}
}

export function peakMemory(work: string, bytes: number[], mostMb: number): Figure {
  const mb = median(bytes) / 1e6
  return {work, measured: `${Math.round(mb)} MB peak`, target: `at most ${mostMb} MB`, met: mb <= mostMb}
}

export function tableRow({work, measured, target = '', met}: Figure): string {
  return `| ${work} | ${measured} | ${target}${met === undefined ? '' : met ? ': met' : ': **missed**'} |`
}
