import {createHash} from 'node:crypto'

/** As registries and Flux write it. */
export function digestOf(content: Buffer | string): string {
  return `sha256:${createHash('sha256').update(content).digest('hex')}`
}
