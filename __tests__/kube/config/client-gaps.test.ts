// Why src/kube has code of its own: each test shows a gap in the client's KubeConfig. When one fails after an update,
// the client has closed that gap, and our code for it can go.
import {describe, expect, test} from '@jest/globals'
import {readFileSync} from 'node:fs'
import type {RequestOptions} from 'node:https'
import {join} from 'node:path'
import {KubeConfig} from '@kubernetes/client-node'
import {afterTest, authority, base64, execCredential, execUser, kubeconfigOf, scratch, thrownBy} from '../connecting.js'

const ADDRESS = {server: 'https://api.example.com'}

function loaded(text: string | Buffer, write = scratch().write) {
  const config = new KubeConfig()
  config.loadFromFile(write('config', text))
  return config
}

async function optionsOf(config: KubeConfig) {
  const options: RequestOptions = {}
  await config.applyToHTTPSOptions(options)
  return options
}

function setEnv(values: Record<string, string>) {
  const before = process.env
  process.env = {PATH: before.PATH, ...values}
  afterTest(() => (process.env = before))
}

describe('reading (read.ts, yaml.ts, conform.ts): the client', () => {
  const text = kubeconfigOf(ADDRESS)

  test('quotes credentials in a syntax error', () => {
    expect(thrownBy(() => loaded('token: hunter2\n  a: b')).message).toContain('hunter2')
  })

  test('does not read UTF-16, base64 or several documents', () => {
    expect(() => loaded(Buffer.from(`\uFEFF${text}`, 'utf16le'))).toThrow(/null byte/)
    expect(loaded(base64(text)).getContexts()).toEqual([])
    expect(() => loaded(`${text}\n---\n`)).toThrow(/single document/)
  })

  test('ignores merge keys', () => {
    expect(loaded('users: [{name: ci, user: {<<: {token: abc}}}]').getUser('ci').token).toBeUndefined()
  })

  test('takes `yes` for false, and a number for a name', () => {
    const {clusters} = loaded('clusters: [{name: 1.10, cluster: {server: a, insecure-skip-tls-verify: yes}}]')
    expect(clusters).toMatchObject([{name: 1.1, skipTLSVerify: false}])
  })

  test("reads a token-file as it loads, which a workload cluster's kubeconfig must not make it do", () => {
    const user = {'token-file': scratch().write('token', 'local-token')}
    expect(loaded(kubeconfigOf(ADDRESS, user)).getCurrentUser().token).toBe('local-token')
  })
})

describe('the model (kubeconfig.ts, merge.ts, sources.ts): the client', () => {
  test('drops tokenFile, most of impersonation, disable-compression and extensions', () => {
    const cluster = {...ADDRESS, 'disable-compression': 'lost', extensions: [{name: 'lost'}]}
    const user = {
      as: 'kept',
      tokenFile: 'lost',
      'as-uid': 'lost',
      'as-groups': ['lost'],
      'as-user-extra': {a: ['lost']}
    }
    const {clusters, users} = loaded(kubeconfigOf(cluster, user))
    expect(JSON.stringify([clusters, users]).match(/kept|lost/g)).toEqual(['kept'])
  })

  test("does not look for a relative plugin in the kubeconfig's folder", () => {
    expect(loaded(kubeconfigOf(ADDRESS, execUser('./plugin'))).getCurrentUser().exec.command).toBe('./plugin')
  })

  test('refuses a whole file for an unfinished entry, or forgets the entry', () => {
    const text = 'contexts: [{name: unused, context: {cluster: ""}}]'
    expect(() => loaded(text)).toThrow(/cluster is missing/)
    const config = new KubeConfig()
    config.loadFromString(text, {onInvalidEntry: 'filter'})
    expect(config.getContexts()).toEqual([])
  })

  test('merges unlike kubectl: a repeated name throws, and the last current context wins', () => {
    const config = loaded(kubeconfigOf(ADDRESS))
    expect(() => config.mergeConfig(loaded(kubeconfigOf(ADDRESS)))).toThrow(/Duplicate cluster/)
    config.mergeConfig(loaded('current-context: last'))
    expect(config.getCurrentContext()).toBe('last')
  })

  test('makes up a server when there is no kubeconfig, or in a pod takes its account unasked', () => {
    setEnv({HOME: scratch().folder})
    const config = new KubeConfig()
    config.loadFromDefault({}, false, 'linux')
    expect(['cluster', 'inCluster']).toContain(config.getCurrentCluster().name)
  })

  test('in a pod, chooses plain HTTP by the port', () => {
    setEnv({KUBERNETES_SERVICE_HOST: 'api.example.com', KUBERNETES_SERVICE_PORT: '8080'})
    const config = new KubeConfig()
    config.loadFromCluster(scratch().folder)
    expect(config.getCurrentCluster().server).toBe('http://api.example.com:8080')
  })
})

describe('the connection (cluster.ts, files.ts, tls-options.ts): the client', () => {
  test('ignores HTTPS_PROXY', () => {
    setEnv({HTTPS_PROXY: 'http://proxy.example.com:3128'})
    const config = loaded(kubeconfigOf(ADDRESS))
    expect(config.createDispatcherOptions(config.getCurrentCluster(), {})).toEqual({type: 'none'})
  })

  test('leaves out the CA when the context has no user', async () => {
    const config = loaded(kubeconfigOf({...ADDRESS, 'certificate-authority-data': base64(authority.cert)}))
    config.users = []
    expect((await optionsOf(config)).ca).toBeUndefined()
  })

  test('takes a CA that kubectl has redacted', async () => {
    const config = loaded(kubeconfigOf({...ADDRESS, 'certificate-authority-data': 'DATA+OMITTED'}))
    expect((await optionsOf(config)).ca).toEqual(Buffer.from('DATA+OMITTED', 'base64'))
  })

  test('refuses plain HTTP, or else puts the token on it', async () => {
    const plain = {server: 'http://api.example.com'}
    await expect(optionsOf(loaded(kubeconfigOf(plain)))).rejects.toThrow(/HTTP protocol is not allowed/)
    const config = loaded(kubeconfigOf({...plain, 'insecure-skip-tls-verify': true}, {token: 'abc'}))
    expect((await optionsOf(config)).headers).toEqual({Authorization: 'Bearer abc'})
  })

  test('keeps a client certificate in its agent after it was rotated', async () => {
    const {write} = scratch()
    const config = loaded(kubeconfigOf(ADDRESS, {'client-certificate': write('cert', 'first')}))
    await optionsOf(config)
    write('cert', 'second')
    expect((await optionsOf(config)).agent).toHaveProperty('options.cert', Buffer.from('first'))
  })
})

describe('exec plugins (src/kube/auth): the client', () => {
  function withPlugin(script: string) {
    const {folder, write} = scratch()
    const plugin = write('plugin', `#!/bin/sh\necho "run $KUBERNETES_EXEC_INFO" >> "${folder}/runs"\n${script}`)
    const runs = () => readFileSync(join(folder, 'runs'), 'utf8').trimEnd().split(/ *\n/)
    return {config: loaded(kubeconfigOf(ADDRESS, execUser(plugin))), runs}
  }
  const answer = `echo '${execCredential({token: 'abc'})}'`

  test('starts one for each concurrent request, and sets no KUBERNETES_EXEC_INFO', async () => {
    const {config, runs} = withPlugin(answer)
    await Promise.all([optionsOf(config), optionsOf(config), optionsOf(config)])
    expect(runs()).toEqual(['run', 'run', 'run'])
  })

  test('keeps a token with no expiry for good', async () => {
    const {config, runs} = withPlugin(answer)
    await optionsOf(config)
    await optionsOf(config)
    expect(runs()).toHaveLength(1)
  })

  test('quotes what one printed', async () => {
    await expect(optionsOf(withPlugin('echo hunter2').config)).rejects.toThrow(/hunter2/)
  })
})
