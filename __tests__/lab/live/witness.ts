// Hears from the containers themselves (app.sh), so that the truth of a scenario rests on no status.
import {once} from 'node:events'
import {createServer, type Socket} from 'node:net'
import {createInterface} from 'node:readline'
import type {ContainerReport} from '../recording/recording.js'

export const WITNESS_PORT = 7000

export class Witness {
  /** Namespaces in which a container that starts finds its database down, and crashes. */
  readonly outages = new Set<string>()
  private readonly reports = new Map<string, ContainerReport[]>()

  async listen(): Promise<this> {
    await once(createServer(socket => this.hear(socket)).listen(WITNESS_PORT, '127.0.0.1'), 'listening')
    return this
  }

  /** Oldest first. The list grows. */
  reportsIn(namespace: string): ContainerReport[] {
    if (!this.reports.has(namespace)) this.reports.set(namespace, [])
    return this.reports.get(namespace)!
  }

  private hear(socket: Socket): void {
    // A container that is killed resets its connection.
    socket.on('error', () => {})
    createInterface({input: socket})
      .on('error', () => {})
      .once('line', line => {
        const [event, namespace, pod, build] = line.split(' ') as [ContainerReport['event'], ...string[]]
        const note = (event: ContainerReport['event']) =>
          this.reportsIn(namespace).push({at: Date.now(), pod, build, event})
        note(event)
        if (event === 'serving') socket.on('close', () => note('stopped'))
        else socket.end(event === 'starting' && !this.outages.has(namespace) ? 'ok' : '')
      })
  }
}
