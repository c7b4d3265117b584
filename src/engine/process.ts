/** Aborts on SIGINT or SIGTERM, and keeps the process alive so that the cancellation can be reported. */
export function cancellationSignal(): AbortSignal {
  const cancellation = new AbortController()
  for (const name of ['SIGINT', 'SIGTERM']) process.on(name, () => cancellation.abort())
  return cancellation.signal
}

/** Ends the process once its output is written, without waiting for idle connections to close. */
export async function exitWhenFlushed(code: number): Promise<never> {
  await Promise.all([process.stdout, process.stderr].map(stream => new Promise(resolve => stream.write('', resolve))))
  process.exit(code)
}
