/** Node's code for a fault, such as `ENOENT`. Unlike the message it cannot hold a secret. Empty when there is none. */
export function codeOf(error: unknown): string {
  return typeof error === 'object' && error !== null && 'code' in error ? String(error.code) : ''
}

/** The codes of a handshake with a server that speaks something else. */
export const NOT_TLS = /WRONG_VERSION_NUMBER|PACKET_LENGTH|^EPROTO$/
