import {afterAll, beforeAll, expect, test} from '@jest/globals'
import {readFileSync, rmSync} from 'node:fs'
import {request} from 'node:https'
import {delimiter} from 'node:path'
import {resolveEndpoints} from '../../src/kube/config/endpoints.js'
import {ClusterTransport} from '../../src/kube/http/cluster-transport.js'
import {describeWithTools} from '../lab/describe-with-tools.js'
import {startForwardProxy} from '../lab/forward-proxy.js'
import {OIDC_USER, startOidcIssuer, type OidcIssuer} from '../lab/oidc-issuer.js'
import {scratchFolder} from '../lab/paths.js'
import {runProcess} from '../lab/processes.js'
import {CONTROL_PLANE_TOOLS, START_TIMEOUT_MS, startControlPlane, type ControlPlane} from '../lab/real/control-plane.js'
import {tool} from '../lab/tools.js'
import {until} from '../lab/until.js'
import {access, afterTest, authority, base64, execCredential, execUser, get, kubeconfigOf} from './connecting.js'
import {never, scratch, serve, surroundingsWith, textOf} from './connecting.js'

const REVIEW = {apiVersion: 'authentication.k8s.io/v1', kind: 'SelfSubjectReview'}

describeWithTools(CONTROL_PLANE_TOOLS, 'connecting to a real API server', () => {
  let plane: ControlPlane
  let issuer: OidcIssuer
  let cluster: object
  let token: string

  beforeAll(async () => {
    issuer = await startOidcIssuer()
    const folder = scratchFolder('issuer')
    const apiServerFlags = issuer.apiServerFlags(folder, 'lab')
    plane = await startControlPlane({users: ['ci', 'other'], serverNames: ['api.example.com'], apiServerFlags})
    rmSync(folder, {recursive: true})
    cluster = {server: plane.url, 'certificate-authority-data': base64(plane.authority.cert)}
    token = plane.token('ci')
  }, START_TIMEOUT_MS)
  afterAll(() => Promise.all([plane?.stop(), issuer?.stop()]))

  function open(kubeconfig: string, around = surroundingsWith(), rest = {}) {
    const transport = new ClusterTransport(resolveEndpoints(access(kubeconfig, rest), around)[0].endpoint, around.clock)
    afterTest(() => transport.close())
    return transport
  }

  async function whoAmI(transport) {
    const path = '/apis/authentication.k8s.io/v1/selfsubjectreviews'
    const request = {method: 'POST', path, headers: {'content-type': 'application/json'}, body: JSON.stringify(REVIEW)}
    return JSON.parse(await textOf(await transport.send(request, never()))).status.userInfo
  }

  async function kubectlWhoAmI(paths: string, env = {}) {
    const environment = {PATH: process.env.PATH, HOME: scratch().folder, KUBECONFIG: paths, ...env}
    const output = await runProcess(tool('kubectl'), ['auth', 'whoami', '-o', 'json'], {env: environment})
    return JSON.parse(output).status.userInfo
  }

  /** Who both we and kubectl are with these files. */
  async function agreed(paths: string, env = {}) {
    const ours = await whoAmI(open(paths, surroundingsWith(env)))
    expect(ours).toEqual(await kubectlWhoAmI(paths, env))
    return ours
  }

  const script = (status: object) =>
    `#!/bin/sh\necho "$KUBERNETES_EXEC_INFO" > "$0.info"\ncat <<'END'\n${execCredential(status)}\nEND`

  test.each<[string, (write) => object | Promise<object>, string]>([
    ['a token', () => ({token}), 'ci'],
    ['a relative tokenFile', write => (write('in/token', `${token}\n`), {tokenFile: 'in/token'}), 'ci'],
    ['a tokenFile beside a token', write => ({token: plane.token('other'), tokenFile: write('token', token)}), 'ci'],
    ['a token beside a missing tokenFile', () => ({token, tokenFile: 'absent'}), 'ci'],
    ['a relative exec plugin', write => (write('bin/plugin', script({token})), execUser('bin/plugin')), 'ci'],
    [
      'a token beside a plugin',
      write => ({token, ...execUser(write('p', script({token: plane.token('other')})))}),
      'ci'
    ],
    [
      'a client certificate',
      async () => {
        const {cert, key} = await plane.authority.client('carol', ['viewers'])
        return {'client-certificate-data': base64(cert), 'client-key-data': base64(key)}
      },
      'carol'
    ],
    [
      'relative certificate files',
      async write => {
        const {cert, key} = await plane.authority.client('carol')
        write('both.pem', cert + key)
        return {'client-certificate': 'both.pem', 'client-key': './both.pem'}
      },
      'carol'
    ],
    [
      "a plugin's certificate",
      async write => {
        const {cert, key} = await plane.authority.client('carol')
        return execUser(write('plugin', script({clientCertificateData: cert, clientKeyData: key})))
      },
      'carol'
    ]
  ])('with %s we are who kubectl is', async (_name, userOf, username) => {
    const {write} = scratch()
    expect(await agreed(write('config', kubeconfigOf(cluster, await userOf(write))))).toMatchObject({username})
  })

  test('a plugin is told what kubectl tells it', async () => {
    const {write} = scratch()
    const plugin = write('plugin', script({token}))
    const extensions = [{name: 'client.authentication.k8s.io/exec', extension: {audience: 'lab', port: 1}}]
    const described = {...cluster, 'tls-server-name': 'api.example.com', extensions}
    const path = write('config', kubeconfigOf(described, execUser(plugin, {provideClusterInfo: true})))
    const told = () => JSON.parse(readFileSync(`${plugin}.info`, 'utf8'))
    await kubectlWhoAmI(path)
    const byKubectl = told()
    rmSync(`${plugin}.info`)
    await whoAmI(open(path))
    expect(told()).toEqual(byKubectl)
  })

  test('impersonation carries user, uid, groups and extras', async () => {
    const extra = {'example.com/team': ['red', 'blue']}
    const user = {token: plane.token(), as: 'jörg', 'as-uid': '42', 'as-groups': ['a,b', 'c'], 'as-user-extra': extra}
    expect(await agreed(scratch().write('config', kubeconfigOf(cluster, user)))).toEqual({
      username: 'jörg',
      uid: '42',
      groups: ['a,b', 'c', 'system:authenticated'],
      extra
    })
  })

  test.each(['http', 'https', 'socks5'] as const)(
    'a %s proxy-url and tls-server-name reach a hidden server',
    async scheme => {
      const tls = scheme === 'https' ? await plane.authority.server(['127.0.0.1', 'api.example.com']) : undefined
      const proxy = await startForwardProxy({scheme, tls, login: 'ci:password-1'})
      afterTest(proxy.stop)
      const server = plane.url.replace('127.0.0.1', 'hidden.example.com')
      const route = {
        server,
        'tls-server-name': 'api.example.com',
        'proxy-url': proxy.url.replace('//', '//ci:password-1@')
      }
      const path = scratch().write('config', kubeconfigOf({...cluster, ...route}, {token}))
      expect(await agreed(path)).toMatchObject({username: 'ci'})
      expect(new Set(proxy.tunnels)).toEqual(new Set([new URL(server).host]))
    }
  )

  test('HTTPS_PROXY is used, but not for loopback', async () => {
    const proxy = await startForwardProxy()
    afterTest(proxy.stop)
    const {write} = scratch()
    const env = {HTTPS_PROXY: proxy.url, NO_PROXY: 'other.example.com'}
    await agreed(write('direct', kubeconfigOf(cluster, {token})), env)
    expect(proxy.tunnels).toEqual([])
    const server = plane.url.replace('127.0.0.1', 'api.example.com')
    await agreed(write('proxied', kubeconfigOf({...cluster, server}, {token})), env)
    expect(proxy.tunnels.length).toBeGreaterThanOrEqual(2)
  })

  test('a server URL with a path works behind a gateway', async () => {
    const gateway = await serve('http/1.1', (incoming, response) => {
      if (!incoming.url.startsWith('/k8s/c-1/')) return response.writeHead(404).end()
      const options = {method: incoming.method, headers: incoming.headers, ca: plane.authority.cert, agent: false}
      const url = plane.url + incoming.url.slice('/k8s/c-1'.length)
      incoming.pipe(request(url, options, answer => answer.pipe(response.writeHead(answer.statusCode, answer.headers))))
    })
    const behind = {server: `${gateway.url}/k8s/c-1/`, 'certificate-authority-data': base64(authority.cert)}
    expect(await agreed(scratch().write('config', kubeconfigOf(behind, {token})))).toMatchObject({username: 'ci'})
  })

  test('files merge alike, each with its own relative paths', async () => {
    const {folder, write} = scratch()
    write('a/token', token)
    write('b/ca.crt', plane.authority.cert)
    const paths = [
      write('a/config', 'users: [{name: ci, user: {tokenFile: token}}]'),
      `${folder}/absent`,
      write(
        'b/config',
        kubeconfigOf({server: plane.url, 'certificate-authority': 'ca.crt'}, {token: plane.token('other')})
      ),
      write('c/config', 'current-context: absent\n---\n')
    ]
    expect(await agreed(paths.join(delimiter))).toMatchObject({username: 'ci'})
  })

  test('a merge key and a `yes` mean what they do to kubectl', async () => {
    const text = `
current-context: lab
clusters: [{name: lab, cluster: {<<: {server: "${plane.url}"}, insecure-skip-tls-verify: yes}}]
contexts: [{name: lab, context: {cluster: lab, user: ci}}]
users: [{name: ci, user: {token: ${token}}}]`
    expect(await agreed(scratch().write('config', text))).toMatchObject({username: 'ci'})
  })

  test('a wrong token is refused for both', async () => {
    const path = scratch().write('config', kubeconfigOf(cluster, {token: 'wrong-token'}))
    await expect(whoAmI(open(path))).rejects.toMatchObject({failure: 'unauthorized'})
    await expect(kubectlWhoAmI(path)).rejects.toThrow(/logged in|Unauthorized/)
  })

  test('one connection carries many watches, and more are opened beyond the limit', async () => {
    const proxy = await startForwardProxy()
    afterTest(proxy.stop)
    const transport = open(kubeconfigOf({...cluster, 'proxy-url': proxy.url}, {token: plane.token()}))
    const path = '/api/v1/pods?watch=1&resourceVersion=0'
    const watch = async () => (await transport.send({method: 'GET', path}, never())).status
    expect(await Promise.all(Array.from({length: 50}, watch))).toEqual(Array(50).fill(200))
    expect(proxy.tunnels).toHaveLength(1)
    expect(await Promise.all(Array.from({length: 250}, watch))).toEqual(Array(250).fill(200))
    expect(proxy.tunnels.length).toBeGreaterThan(1)
  })

  test('a large answer arrives compressed and whole', async () => {
    const transport = open(plane.kubeconfig())
    const response = await transport.send({method: 'GET', path: '/openapi/v2'}, never())
    expect(response.headers['content-encoding']).toBe('gzip')
    expect(JSON.parse(await textOf(response)).swagger).toBe('2.0')
  })

  function withOidc(audience: string) {
    const {ACTIONS_ID_TOKEN_REQUEST_URL: url, ACTIONS_ID_TOKEN_REQUEST_TOKEN: bearer} = issuer.env
    const mintIdToken = async (wanted: string) =>
      (await (await fetch(`${url}&audience=${wanted}`, {headers: {authorization: `Bearer ${bearer}`}})).json()).value
    const around = {...surroundingsWith(issuer.env), mintIdToken}
    return {around, transport: open(kubeconfigOf(cluster), around, {oidcAudience: audience})}
  }

  const issuerIsTrusted = () =>
    until('the issuer to be trusted', () => get(withOidc('lab').transport, '/version').catch(() => false), {
      pollMs: 500
    })

  test("the job's OIDC token is accepted, and replaced when the server refuses it", async () => {
    await issuerIsTrusted()
    const before = issuer.minted.length
    issuer.nextClaims.push({exp: 1})
    const {transport, around} = withOidc('lab')
    expect(await whoAmI(transport)).toMatchObject({username: OIDC_USER})
    expect(around.masked).toEqual(issuer.minted.slice(before))
    expect(around.masked).toHaveLength(2)
  })

  test('a token for another audience is refused, naming the audience', async () => {
    await issuerIsTrusted()
    const message = expect.stringContaining('the audience "elsewhere"')
    await expect(whoAmI(withOidc('elsewhere').transport)).rejects.toMatchObject({failure: 'unauthorized', message})
  })

  test('a legacy oidc auth-provider gives the same user as in kubectl', async () => {
    await issuerIsTrusted()
    const config = {'id-token': issuer.mint('lab'), 'idp-issuer-url': issuer.url, 'client-id': 'lab'}
    const path = scratch().write('config', kubeconfigOf(cluster, {'auth-provider': {name: 'oidc', config}}))
    expect(await agreed(path)).toMatchObject({username: OIDC_USER})
  })
})
