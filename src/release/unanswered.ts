/** A server gave no usable answer, and may next time. It never means that something is absent. */
export class Unanswered extends Error {
  constructor(
    message: string,
    /** How long the server asked us to stay away; 0 if it did not. */
    readonly retryAfterMs = 0,
    options?: ErrorOptions
  ) {
    super(message, options)
  }
}
