export interface ApiRequest {
  method: string
  /** The path and the query. */
  url: string
  /** Names in lower case. */
  headers: Record<string, string | string[] | undefined>
  body?: string
}

export interface Sink {
  /** One whole event with its line break. */
  write(line: string): void
  end(): void
}

export interface ApiReply {
  status: number
  headers: Record<string, string>
  /** Empty for a watch. */
  body: string
  /** On a watch: starts it, and returns a function to call when the client has gone. */
  stream?: (sink: Sink) => () => void
}

const REASONS = {
  400: 'BadRequest',
  401: 'Unauthorized',
  403: 'Forbidden',
  404: 'NotFound',
  405: 'MethodNotAllowed',
  410: 'Expired',
  415: 'UnsupportedMediaType'
}

/** Thrown while handling a request, and answered as a Status. */
export class Refusal extends Error {
  constructor(
    readonly code: keyof typeof REASONS,
    message: string,
    readonly details?: object
  ) {
    super(message)
  }

  toStatus(): object {
    const {code, message, details} = this
    return {
      kind: 'Status',
      apiVersion: 'v1',
      metadata: {},
      status: 'Failure',
      message,
      reason: REASONS[code],
      details,
      code
    }
  }
}

export function json(body: unknown, status = 200, headers: Record<string, string> = {}): ApiReply {
  return {status, headers: {'content-type': 'application/json', ...headers}, body: JSON.stringify(body)}
}

export function plainText(body: string, status = 200): ApiReply {
  return {status, headers: {'content-type': 'text/plain; charset=utf-8'}, body}
}

/** What a real server says of a path that it does not serve. It is not a Status. */
export function noSuchPath(): ApiReply {
  return plainText('404 page not found\n', 404)
}
