import {expect, test} from '@jest/globals'
import {createServer} from 'node:net'
import {pathToFileURL} from 'node:url'
import {REPOSITORY_ROOT} from '../lab/paths.js'
import {startProcess} from '../lab/processes.js'
import {until} from '../lab/until.js'
import {afterTest, execUser, kubeconfigOf, listen, scratch, serve} from './connecting.js'

const source = (path: string) => JSON.stringify(pathToFileURL(`${REPOSITORY_ROOT}src/${path}.ts`).href)

// Its clock's timers never fall due, so only `close` can let it end.
const PROGRAM = `
import {resolveInstallations} from ${source('kube/connect')}
import {Secrets} from ${source('model/secrets')}
const clock = {now: Date.now, after() { const timer = setInterval(() => {}, 1000); return () => clearInterval(timer) }}
const around = {env: process.env, clock, secrets: new Secrets(), warn() {}}
const clusters = process.argv.slice(2).map(
  kubeconfig => resolveInstallations({installations: [], kubeconfig, context: '', oidcAudience: ''}, around)[0].open()
)
const log = {namespace: 'a', pod: 'b', container: 'c', lines: 1, previous: false}
const reads = Promise.allSettled(clusters.map(cluster => cluster.podLog(log, new AbortController().signal)))
process.once('SIGUSR2', () => clusters.forEach(cluster => cluster.close()))
console.log((await reads).map(({reason}) => reason.failure).join())
`

test('after close nothing keeps the process alive, whatever was under way', async () => {
  const {write} = scratch()
  const streaming = await Promise.all(
    (['h2', 'http/1.1'] as const).map(protocol => serve(protocol, (_, response) => response.write('more to come')))
  )
  const silent = await listen(createServer({allowHalfOpen: true}))
  const address = `127.0.0.1:${silent.port}`
  const kubeconfigs = [
    ...streaming.map(({cluster}) => kubeconfigOf(cluster)),
    kubeconfigOf({server: address}),
    ...['http', 'https', 'socks5'].map(scheme =>
      kubeconfigOf({server: address, 'proxy-url': `${scheme}://${address}`})
    ),
    kubeconfigOf({server: address}, execUser(write('plugin', '#!/bin/sh\nsleep 600')))
  ]
  const args = ['--import', 'tsx', write('program.mjs', PROGRAM), ...kubeconfigs]
  const program = startProcess(process.execPath, args, {cwd: REPOSITORY_ROOT, env: {PATH: process.env.PATH}})
  afterTest(() => program.kill())
  const underWay = () => silent.sockets.length === 4 && streaming.every(({requests}) => requests.length === 1)
  await until('every request to be under way', () => underWay() || program.hasEnded())
  program.signal('SIGUSR2')
  expect(await program.finished).toEqual({exitCode: 0, stderr: '', stdout: `${Array(7).fill('unreachable')}\n`})
}, 120_000)
