import {jest} from '@jest/globals'
import type {EngineOptions} from '../../src/engine/engine.js'
import {GitHub} from '../../src/github/api.js'
import * as connect from '../../src/kube/connect.js'
import {systemClock as clock} from '../../src/model/clock.js'
import {Secrets} from '../../src/model/secrets.js'
import {renderOutputs} from '../../src/report/outputs.js'
import {WANTED} from '../fixtures/common.js'
import {fluxUpgrade} from '../fixtures/upgrade.js'
import {parse, workflowRun} from '../inputs/given.js'
import {startEmbeddedCluster, type EmbeddedCluster} from '../lab/embedded/server.js'
import {FakeGitHub} from '../lab/github.js'
import {kubeconfigText} from '../lab/kubeconfig.js'

// No kubeconfig makes opening fail: only a bug would.
jest.unstable_mockModule('../../src/kube/connect.js', () => ({
  resolveInstallations: (...args: Parameters<typeof connect.resolveInstallations>) =>
    connect.resolveInstallations(...args).map(each => (each.name === 'buggy' ? {...each, open: bug} : each))
}))
const {runWait} = await import('../../src/engine/engine.js')

function bug(): never {
  throw new Error('a planted bug')
}

let cluster: EmbeddedCluster
beforeAll(async () => {
  cluster = await startEmbeddedCluster()
  const {before, complete} = fluxUpgrade({})
  for (const object of [...before, ...complete()]) cluster.api.store.put(object)
})
afterAll(() => cluster.stop())

function wait(contexts: string[], installation: string, options: Partial<EngineOptions> = {}) {
  const reach = {server: cluster.url, ca: cluster.authority.cert, user: cluster.api.token}
  const kubeconfig = kubeconfigText(...contexts.map(name => ({name, ...reach})))
  const run = workflowRun()
  return runWait({
    ...{run, clock, env: {}, secrets: new Secrets(), signal: new AbortController().signal},
    request: parse({installation, kubeconfig, version: WANTED, charts: 'web'}),
    github: new GitHub({run, token: '', clock, transport: new FakeGitHub(clock).transport}),
    listener: () => undefined,
    onPodLog: () => undefined,
    ...options
  })
}

test('a cluster that fails to open does not stop the others', async () => {
  expect(await wait(['buggy', 'sound'], 'buggy sound')).toMatchObject([
    {installation: 'buggy', verdict: 'remote_error', reason: expect.stringContaining('a planted bug')},
    {installation: 'sound', verdict: 'rolled_out'}
  ])
})

test('a report that throws is a warning, not the verdict', async () => {
  expect(await wait(['sound'], '', {listener: bug})).toMatchObject([
    {verdict: 'rolled_out', warnings: [expect.stringContaining('a planted bug')]}
  ])
})

test('a refused request is named after its context, as the mended one will be', async () => {
  const refusal = {verdict: 'usage', reason: 'timeout: no'} as const
  expect(await wait(['sound'], '', {refusal})).toMatchObject([{installation: 'sound', ...refusal}])
  expect(await wait(['a', 'b'], 'c', {refusal})).toMatchObject([{installation: 'c', ...refusal}])
})

test('a run that is cancelled before it starts is never green', async () => {
  expect(await wait(['sound'], '', {signal: AbortSignal.abort()})).toMatchObject([{verdict: 'cancelled'}])
})

test('the reason is one line, redacted, and the same in the output and the document', async () => {
  const secrets = new Secrets()
  secrets.add('open  sesame')
  const refusal = {verdict: 'usage', reason: `one\n\ttwo  open  sesame ${'long '.repeat(5000)}end`} as const
  const documents = await wait(['sound'], '', {refusal, secrets})
  const {reason, document} = renderOutputs(documents)
  expect(reason).toMatch(/^one two \*\*\* long .* end$/)
  expect([documents[0].reason, JSON.parse(document).reason]).toEqual([reason, reason])
})
