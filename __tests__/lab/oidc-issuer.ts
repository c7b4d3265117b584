// GitHub's two OIDC roles on loopback: the issuer that an API server trusts, and the endpoint where a job gets a token.
import {generateKeyPairSync, randomUUID, sign} from 'node:crypto'
import {once} from 'node:events'
import {writeFileSync} from 'node:fs'
import {createServer as createHttpServer, type RequestListener, type Server} from 'node:http'
import {createServer as createHttpsServer} from 'node:https'
import type {AddressInfo} from 'node:net'
import {join} from 'node:path'
import {selfSigned} from './certificates.js'

const OIDC_REPOSITORY = 'example/app'
/** Who a token is on an API server that was started with `apiServerFlags`. */
export const OIDC_USER = `github:${OIDC_REPOSITORY}`

export interface OidcIssuer {
  url: string
  /** What the runner sets for a job with `id-token: write`. */
  env: {ACTIONS_ID_TOKEN_REQUEST_URL: string; ACTIONS_ID_TOKEN_REQUEST_TOKEN: string}
  /** Every token so far, the latest last. */
  minted: string[]
  /** Claims to lay over the usual ones, one entry for each coming token. */
  nextClaims: Record<string, unknown>[]
  mint(audience: string): string
  /** Writes an authentication configuration into the folder, and returns the flags that load it. */
  apiServerFlags(folder: string, audience: string): string[]
  stop(): Promise<void>
}

export async function startOidcIssuer({lifetimeSeconds = 300} = {}): Promise<OidcIssuer> {
  const {publicKey, privateKey} = generateKeyPairSync('rsa', {modulusLength: 2048})
  const {ca, ...tls} = await selfSigned()
  const requestToken = randomUUID()
  const minted: string[] = []
  const nextClaims: Record<string, unknown>[] = []

  function mint(audience: string): string {
    const now = Math.floor(Date.now() / 1000)
    const claims = {
      ...{iss: url, aud: audience, iat: now, exp: now + lifetimeSeconds, jti: randomUUID()},
      ...{sub: `repo:${OIDC_REPOSITORY}:ref:refs/heads/main`, repository: OIDC_REPOSITORY, repository_owner_id: '1234'},
      ...nextClaims.shift()
    }
    const signed = [{alg: 'RS256', kid: 'lab'}, claims]
      .map(part => Buffer.from(JSON.stringify(part)).toString('base64url'))
      .join('.')
    minted.push(`${signed}.${sign('sha256', Buffer.from(signed), privateKey).toString('base64url')}`)
    return minted[minted.length - 1]
  }

  const serve: RequestListener = (request, response) => {
    const {pathname, searchParams} = new URL(request.url ?? '', url)
    const reply = (status: number, body: object) =>
      response.writeHead(status, {'content-type': 'application/json'}).end(JSON.stringify(body))
    if (pathname === '/.well-known/openid-configuration') return reply(200, {issuer: url, jwks_uri: `${url}/keys`})
    if (pathname === '/keys') return reply(200, {keys: [{...publicKey.export({format: 'jwk'}), kid: 'lab'}]})
    if (request.headers.authorization !== `Bearer ${requestToken}`) return reply(401, {message: 'Bad credentials'})
    return reply(200, {value: mint(searchParams.get('audience') ?? '')})
  }
  // The job's side is plain HTTP, so that the action under test needs no extra authority.
  const servers = [createHttpsServer(tls, serve), createHttpServer(serve)]
  const [issuerPort, jobPort] = await Promise.all(servers.map(listen))
  const url = `https://127.0.0.1:${issuerPort}`

  return {
    ...{url, minted, nextClaims, mint},
    env: {
      ACTIONS_ID_TOKEN_REQUEST_URL: `http://127.0.0.1:${jobPort}/token?api-version=2.0`,
      ACTIONS_ID_TOKEN_REQUEST_TOKEN: requestToken
    },
    apiServerFlags(folder, audience) {
      const path = join(folder, 'authentication.json')
      const authenticator = {
        issuer: {url, audiences: [audience], certificateAuthority: ca},
        claimValidationRules: [{claim: 'repository_owner_id', requiredValue: '1234'}],
        claimMappings: {username: {claim: 'repository', prefix: 'github:'}}
      }
      const configuration = {apiVersion: 'apiserver.config.k8s.io/v1beta1', kind: 'AuthenticationConfiguration'}
      writeFileSync(path, JSON.stringify({...configuration, jwt: [authenticator]}))
      return [`--authentication-config=${path}`]
    },
    async stop() {
      servers.forEach(server => server.close().closeAllConnections())
    }
  }
}

async function listen(server: Server): Promise<number> {
  await once(server.listen(0, '127.0.0.1'), 'listening')
  return (server.address() as AddressInfo).port
}
