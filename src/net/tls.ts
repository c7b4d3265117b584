import {isIP, type Socket} from 'node:net'
import tls, {type ConnectionOptions, type SecureContext, type TLSSocket} from 'node:tls'

export type TlsOptions = Pick<ConnectionOptions, 'ca' | 'cert' | 'key' | 'servername' | 'rejectUnauthorized'>

/** TLS as one identity. Its contexts are made on first use and only once, since each takes milliseconds. */
export class TlsClient {
  private serverContext: SecureContext | undefined
  private proxyContext: SecureContext | undefined

  constructor(
    private readonly options: TlsOptions,
    /** Whether to offer HTTP/2, and to trust the machine's authorities besides Node's. Both unless turned off. */
    private readonly features: {http2?: boolean; machineStore?: boolean} = {}
  ) {}

  toServer(socket: Socket, host: string): TLSSocket {
    const {ca, cert, key, servername = host} = this.options
    this.serverContext ??= contextOf({ca: ca ?? this.authorities(), cert, key})
    return this.connect(
      socket,
      servername,
      this.serverContext,
      this.features.http2 === false ? ['http/1.1'] : ['h2', 'http/1.1']
    )
  }

  /** A proxy is not shown the client certificate. As in kubectl, the cluster's authority may have signed its own. */
  toProxy(socket: Socket, host: string): TLSSocket {
    this.proxyContext ??= contextOf({
      ca: this.options.ca
        ? [...(this.authorities() ?? tls.rootCertificates), this.options.ca].flat()
        : this.authorities()
    })
    return this.connect(socket, host, this.proxyContext, ['http/1.1'])
  }

  private authorities(): string[] | undefined {
    return this.features.machineStore === false ? undefined : machineAuthorities()
  }

  private connect(socket: Socket, name: string, secureContext: SecureContext, protocols: string[]): TLSSocket {
    const {rejectUnauthorized} = this.options
    return tls.connect({
      socket,
      secureContext,
      // The certificate is checked against `host` when the name is an address, which may not be sent as a server name.
      host: name,
      servername: isIP(name) ? undefined : name,
      // Even an undefined one would override NODE_TLS_REJECT_UNAUTHORIZED.
      ...(rejectUnauthorized !== undefined && {rejectUnauthorized}),
      ALPNProtocols: protocols
    })
  }
}

function contextOf(options: TlsOptions): SecureContext {
  // Like kubectl, trust an intermediate authority without its root.
  return tls.createSecureContext({...options, allowPartialTrustChain: options.ca !== undefined})
}

// kubectl trusts the machine's store, where a company's own authority is. Node 20 cannot read it.
function machineAuthorities(): string[] | undefined {
  const {getCACertificates} = tls as {getCACertificates?: (store: 'default' | 'system') => string[]}
  return getCACertificates && [...new Set([...getCACertificates('default'), ...getCACertificates('system')])]
}
