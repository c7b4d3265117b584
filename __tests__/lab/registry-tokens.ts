// The token service of Distribution's token flow. It issues a token to anybody, with only the rights that they have.
import {randomUUID, sign, X509Certificate} from 'node:crypto'
import {selfSigned} from './certificates.js'
import {serve} from './registry-server.js'

const NAMES = {service: 'lab-registry', issuer: 'lab-tokens'}

export async function startTokenService({username, password}: {username: string; password: string}) {
  const {key, cert, ca} = await selfSigned()
  const encode = (part: object) => Buffer.from(JSON.stringify(part)).toString('base64url')

  function tokenFor(access: object[], audience: string | null): string {
    const now = Math.floor(Date.now() / 1000)
    const header = {typ: 'JWT', alg: 'ES256', x5c: [new X509Certificate(cert).raw.toString('base64')]}
    const claims = {iss: NAMES.issuer, aud: audience, nbf: now - 60, exp: now + 300, jti: randomUUID(), access}
    const signed = `${encode(header)}.${encode(claims)}`
    return `${signed}.${sign('sha256', Buffer.from(signed), {key, dsaEncoding: 'ieee-p1363'}).toString('base64url')}`
  }

  const {url, stop} = await serve(request => {
    const {authorization} = request.headers
    if (authorization && authorization !== `Basic ${btoa(`${username}:${password}`)}`) return {status: 401}
    const query = new URL(request.url!, 'http://127.0.0.1').searchParams
    const access = query.getAll('scope').map(scope => {
      const [type, name = '', asked = ''] = scope.split(':')
      return {type, name, actions: authorization ? asked.split(',') : name.startsWith('public/') ? ['pull'] : []}
    })
    return {body: {token: tokenFor(access, query.get('service'))}}
  })
  return {settings: {...NAMES, realm: `${url}/token`}, ca, stop}
}
