import {isLoopback} from '../model/loopback.js'
import {BadValue} from './text.js'

const EXAMPLES = 'Write it like oci://registry.example.com/charts or https://charts.example.com.'
const OCI_PATH = /^(\/[a-z\d][a-z\d._-]*)*$/

/** The address in one spelling. No error repeats it, since addresses carry passwords and signatures. */
export function parseChartRepository(text: string): string {
  const scheme = /^(oci|https?):\/\/[^/]/i.exec(text)?.[1]?.toLowerCase()
  // Read as HTTPS, an OCI address has its host checked and spelt as any other.
  const address = text.replace(/^oci/i, 'https')
  if (scheme === undefined || /\s/.test(text) || !URL.canParse(address)) {
    throw new BadValue(`is not one OCI or Helm repository's address. ${EXAMPLES}`)
  }
  const url = new URL(address)
  if (url.username !== '' || url.password !== '') {
    throw new BadValue('holds credentials. Give them as registry-username and registry-password instead.')
  }
  if (url.search !== '' || url.hash !== '') throw new BadValue(`must not have a ? or # part. ${EXAMPLES}`)
  if (scheme === 'http' && !isLoopback(url.hostname)) {
    throw new BadValue('uses plain HTTP, which is for loopback addresses only. Use https://.')
  }

  const path = url.pathname.replace(/\/+/g, '/').replace(/\/(index\.yaml)?$/, '')
  if (scheme !== 'oci') return url.origin + path
  // Registries know lower-case paths only, while github.repository_owner keeps its capitals.
  if (!OCI_PATH.test(path.toLowerCase())) {
    throw new BadValue(`must be the path that helm push is given, without a chart's name or tag. ${EXAMPLES}`)
  }
  return `oci://${url.host}${path.toLowerCase()}`
}
