// A far-away network on loopback. It passes TLS through, so the server's own certificate stays valid.
import {once} from 'node:events'
import {connect, createServer, type AddressInfo, type Server, type Socket} from 'node:net'

export interface Relay {
  url: string
  /** How many were opened so far. */
  connections(): number
  /** The present connections stay open and carry nothing more. New ones work. */
  freeze(): void
  close(): Promise<void>
}

/** A round trip takes twice the delay. A new connection first waits one round trip, as TCP's handshake would. */
export async function startRelay(upstreamUrl: string, delayMs = 0): Promise<Relay> {
  const upstream = new URL(upstreamUrl)
  let connections = 0
  let frozenUpTo = 0
  const server = createServer({noDelay: true}, client => {
    const number = ++connections
    const far = connect({host: upstream.hostname, port: Number(upstream.port), noDelay: true})
    const relay = (from: Socket, to: Socket, notBefore: number) => {
      let queue = Promise.resolve()
      const later = (deliver: () => void) => {
        const wait = delayMs + Math.max(0, notBefore - Date.now())
        const due = wait > 0 && new Promise(resolve => setTimeout(resolve, wait))
        queue = queue.then(async () => {
          await due
          if (number > frozenUpTo) deliver()
        })
      }
      from.on('data', data => later(() => to.write(data)))
      from.on('close', () => later(() => to.destroySoon())).on('error', () => {})
    }
    relay(client, far, Date.now() + 2 * delayMs)
    relay(far, client, 0)
    client.on('close', () => number <= frozenUpTo && far.destroy())
  })
  const {port, close} = await listenOnLoopback(server, new Set())
  return {
    url: upstreamUrl.replace(upstream.host, `127.0.0.1:${port}`),
    connections: () => connections,
    freeze: () => void (frozenUpTo = connections),
    close
  }
}

/** Keeps the open connections in `sockets`, and destroys them on close. */
export async function listenOnLoopback(server: Server, sockets: Set<Socket>) {
  server.on('connection', socket => sockets.add(socket.on('close', () => sockets.delete(socket))))
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const close = () => {
    for (const socket of sockets) socket.destroy()
    return new Promise<void>(resolve => server.close(() => resolve()))
  }
  return {port: (server.address() as AddressInfo).port, close}
}
