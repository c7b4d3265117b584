import type {Cluster} from '@kubernetes/client-node'
import {parseProxyUrl, proxyVariableFor, type Environment} from '../../net/proxy-rules.js'
import type {Route} from '../../net/route.js'
import {readPem} from './entry-files.js'
import {KubeconfigError} from './error.js'
import type {Fields} from './fields.js'
import type {Entry} from './kubeconfig.js'

const EXEC_EXTENSION = 'client.authentication.k8s.io/exec'
const PROXY_FORM = 'is not a proxy address. Write it like http://proxy.example.com:3128, or with https or socks5.'

/** The client's model of a cluster, with its CA read into `caData`, and what that model leaves out. */
export interface ClusterSettings extends Cluster {
  route: Route
  disableCompression: boolean
  /** Passed on to an exec plugin. */
  execConfig: unknown
}

export function readCluster(entry: Entry, env: Environment): ClusterSettings {
  const {fields} = entry
  const server = serverOf(fields)
  const ca = readPem(entry, 'certificate-authority')
  const skipTLSVerify = fields.flag('insecure-skip-tls-verify')
  if (ca && skipTLSVerify) {
    throw fields.fault('insecure-skip-tls-verify', 'contradicts its certificate authority. Remove one of the two.')
  }
  const extension = fields.children('extensions').find(item => item.raw('name') === EXEC_EXTENSION)
  return {
    name: entry.name,
    server: fields.text('server'),
    caData: Buffer.from(ca).toString('base64') || undefined,
    skipTLSVerify,
    tlsServerName: fields.text('tls-server-name') || undefined,
    proxyUrl: fields.text('proxy-url') || undefined,
    route: {server, proxy: proxyOf(fields, server, env)},
    disableCompression: fields.flag('disable-compression'),
    execConfig: extension?.raw('extension')
  }
}

export function isPlainHttp(cluster: ClusterSettings): boolean {
  return cluster.route.server.protocol === 'http:'
}

export function serverOf(fields: Fields): URL {
  const text = fields.text('server').trim()
  const address = text.includes('://') ? text : `https://${text}`
  if (/^https?:\/\/[^/]/i.test(address) && URL.canParse(address)) return new URL(address)
  throw fields.fault('server', `is ${text ? 'not an address' : 'missing'}. Write it like https://api.example.com:6443.`)
}

function proxyOf(fields: Fields, server: URL, env: Environment): URL | undefined {
  const own = fields.text('proxy-url')
  const variable = own ? undefined : proxyVariableFor(server, env)
  if (!own && !variable) return undefined
  const proxy = parseProxyUrl(variable ? (env[variable] ?? '') : own)
  if (proxy) return proxy
  throw variable ? new KubeconfigError(`the ${variable} variable ${PROXY_FORM}`) : fields.fault('proxy-url', PROXY_FORM)
}
