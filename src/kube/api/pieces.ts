import {MEGABYTE, tooLarge} from './replies.js'

/** Ten times what etcd stores by default, since JSON is the longer encoding. */
const LARGEST_OBJECT_BYTES = 16 * MEGABYTE

/** Gathers one object's text from chunks, which may split it even inside a character. */
export class Pieces {
  private pieces: Buffer[] = []
  private bytes = 0

  constructor(private readonly what: string) {}

  add(piece: Buffer): void {
    if (piece.length === 0) return
    this.bytes += piece.length
    if (this.bytes > LARGEST_OBJECT_BYTES) throw tooLarge(this.what, LARGEST_OBJECT_BYTES)
    this.pieces.push(piece)
  }

  /** Returns the text so far, and starts afresh. */
  take(): string {
    const whole = this.pieces.length > 1 ? Buffer.concat(this.pieces) : this.pieces[0]
    this.pieces = []
    this.bytes = 0
    return whole?.toString() ?? ''
  }
}
