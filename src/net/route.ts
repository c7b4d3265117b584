/** Where a server is, and the proxy on the way there. */
export interface Route {
  server: URL
  proxy: URL | undefined
}

const DEFAULT_PORTS: Record<string, number> = {'http:': 80, 'https:': 443, 'socks5:': 1080, 'socks5h:': 1080}

export function isProxyScheme(url: URL): boolean {
  return url.protocol in DEFAULT_PORTS
}

/** Without the brackets of an IPv6 address. */
export function hostOf(url: URL): string {
  return url.hostname.replace(/^\[|\]$/g, '')
}

export function portOf(url: URL): number {
  return Number(url.port || DEFAULT_PORTS[url.protocol])
}

/** `host:port`. It leaves out the user and password, so it is fit for messages. */
export function addressOf(url: URL): string {
  return `${url.hostname}:${portOf(url)}`
}
