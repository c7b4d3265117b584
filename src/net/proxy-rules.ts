import {BlockList, isIP} from 'node:net'
import {hostOf, isProxyScheme, portOf} from './route.js'

export const PROXY_VARIABLES = {'https:': ['HTTPS_PROXY', 'https_proxy'], 'http:': ['HTTP_PROXY', 'http_proxy']}

export const NOT_A_PROXY =
  'is not a proxy address. Write it like http://proxy.example.com:3128, or with https or socks5.'

/**
 * The name of the variable that holds the proxy for a server, if one applies. The rules are Go's, and so kubectl's:
 * https://pkg.go.dev/golang.org/x/net/http/httpproxy#Config
 */
export function proxyVariableFor(server: URL, env: NodeJS.ProcessEnv): string | undefined {
  const variable = PROXY_VARIABLES[server.protocol === 'https:' ? 'https:' : 'http:'].find(name => env[name])
  if (!variable) return undefined
  const exceptions = (env.NO_PROXY || env.no_proxy || '').toLowerCase().split(',')
  const host = hostOf(server)
  const direct =
    host === 'localhost' || ['127.0.0.0/8', '::1', ...exceptions].some(entry => covers(entry.trim(), server))
  return direct ? undefined : variable
}

/** Undefined when it is no proxy that we can speak to. With no scheme it is an HTTP proxy. */
export function parseProxyUrl(text: string): URL | undefined {
  const address = text.includes('://') ? text.trim() : `http://${text.trim()}`
  const url = URL.canParse(address) ? new URL(address) : undefined
  return url?.hostname && isProxyScheme(url) ? url : undefined
}

function covers(entry: string, server: URL): boolean {
  if (entry === '*') return true
  const host = hostOf(server)
  const [, network, bits] = /^(.+)\/(\d+)$/.exec(entry) ?? []
  if (network) return isInNetwork(host, network, Number(bits))

  const [, bracketed, plain, port] = /^(?:\[(.+)\]|([^:]+))(?::(\d+))?$/.exec(entry) ?? []
  const name = bracketed ?? plain ?? entry
  if (port && Number(port) !== portOf(server)) return false
  if (isIP(name)) return isInNetwork(host, name, widthOf(name))
  if (isIP(host) || name === '') return false
  const suffix = name.replace(/^\*\./, '.')
  return suffix.startsWith('.') ? host.endsWith(suffix) : host === suffix || host.endsWith(`.${suffix}`)
}

function isInNetwork(host: string, network: string, bits: number): boolean {
  if (!isIP(host) || !isIP(network) || bits > widthOf(network)) return false
  const list = new BlockList()
  list.addSubnet(network, bits, familyOf(network))
  return list.check(host, familyOf(host))
}

function familyOf(address: string): 'ipv4' | 'ipv6' {
  return isIP(address) === 4 ? 'ipv4' : 'ipv6'
}

function widthOf(address: string): number {
  return isIP(address) === 4 ? 32 : 128
}
