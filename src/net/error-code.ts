/** Node's code for a fault, such as `ENOENT`. Unlike the message it cannot hold a secret. Empty when there is none. */
export function codeOf(error: unknown): string {
  return typeof error === 'object' && error !== null && 'code' in error ? String(error.code) : ''
}
