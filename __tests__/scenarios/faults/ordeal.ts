// An ordeal is an upgrade that the bundle follows from behind the fault proxy.
import {expect} from '@jest/globals'
import {rmSync, writeFileSync} from 'node:fs'
import {join} from 'node:path'
import type {Verdict} from '../../../src/model/verdict.js'
import type {ActionResult, ActionRun} from '../../lab/action/runner.js'
import type {Rule as Permission} from '../../lab/embedded/access.js'
import type {Fault} from '../../lab/fault-proxy-faults.js'
import {startRelay, type Relay} from '../../lab/fault-proxy-relay.js'
import {startFaultProxy, type FaultProxy} from '../../lab/fault-proxy.js'
import {kubeconfigText, type KubeconfigContext} from '../../lab/kubeconfig.js'
import {scratchFolder} from '../../lab/paths.js'
import {expectDecidedAfter, expectStillWaiting} from '../../lab/scenario/patience.js'
import {perform} from '../../lab/scenario/play.js'
import {applyAll, freshNames, type Backend, type Change, type Names} from '../../lab/scenario/scenario.js'
import {expectReported, showingLog} from '../../lab/scenario/verify.js'
import {hastyUpgrade} from '../cases/races.js'

/** The proxy ends TLS, so these have tokens. */
export const USERS = {
  reader: [{verbs: ['list', 'watch']}],
  successor: [{verbs: ['list', 'watch']}],
  lister: [{verbs: ['list']}]
} satisfies Record<string, Permission[]>

export interface Ground {
  backend: Backend
  url: string
  ca: string
  token(user: keyof typeof USERS): string
}

export interface Setting extends Pick<Ground, 'token'> {
  names: Names
  upgrade: ReturnType<typeof hastyUpgrade>
  proxy: FaultProxy
  /** Stands before the proxy. */
  relay: Relay
  apply(changes: Change[]): Promise<void>
  /** Writes an executable file, and returns its path. */
  write(name: string, content: string): string
}

export interface Scene extends Setting {
  run: ActionRun
  /** Until a watch of each of the release's kinds is open. */
  watching(): Promise<void>
  /** Takes the upgrade from its start to its end, and checks that the action waits for the very last write. */
  finish(): Promise<void>
}

export interface Ordeal {
  title: string
  /** No request gets as far as the API server, so a real one would add nothing. */
  reachesNoServer?: true
  inputs?(names: Names): Record<string, string>
  /** By default, the reader's token. */
  user?(setting: Setting): KubeconfigContext['user']
  /** Everything is healthy at 1.1.0, and the action has not started. */
  before?(setting: Setting): unknown
  meanwhile?(scene: Scene): Promise<unknown>
  /** Each must have struck. */
  faults: Fault[]
  verdict: Verdict
  check?(result: ActionResult, setting: Setting): void
}

export const WATCHED = ['helmreleases', 'ocirepositories', 'deployments']

export async function endure(ordeal: Ordeal, {backend, url, ca, token}: Ground): Promise<void> {
  const names = freshNames()
  const proxy = await startFaultProxy({url, ca})
  const relay = await startRelay(proxy.url)
  const folder = scratchFolder('ordeal')
  const apply = (changes: Change[]) => applyAll(backend, changes)
  const write = (name: string, content: string) => {
    writeFileSync(join(folder, name), content, {mode: 0o700})
    return join(folder, name)
  }
  const setting = {names, upgrade: hastyUpgrade(names), proxy, relay, token, apply, write}
  try {
    await backend.addNamespace(names.namespace)
    await backend.addNamespace(names.otherNamespace)
    await apply(setting.upgrade.before)
    await ordeal.before?.(setting)
    const user = ordeal.user?.(setting) ?? token('reader')
    const kubeconfig = kubeconfigText({name: 'lab', server: relay.url, ca: proxy.ca, user})

    const played = await perform({chart: names.name, kubeconfig, inputs: ordeal.inputs?.(names)}, async ({run}) => {
      const isOpen = (plural: string) =>
        proxy.log.some(
          ({kind, resource, status, open, fault}) =>
            kind === 'watch' && resource === plural && status === 200 && open && !fault
        )
      const watching = () => run.until('its watches were open', () => WATCHED.every(isOpen))
      const finish = async () => {
        await apply(setting.upgrade.claim)
        await finishDeployment({...setting, run})
      }
      await ordeal.meanwhile?.({...setting, run, watching, finish})
    })
    await showingLog(played.result, () => {
      expectReported(played, ordeal.verdict)
      expect(proxy.log.map(({fault}) => fault)).toEqual(expect.arrayContaining(ordeal.faults))
      ordeal.check?.(played.result, setting)
    })
  } finally {
    await Promise.all([relay.close(), proxy.close()])
    rmSync(folder, {recursive: true})
  }
}

export async function finishDeployment({run, apply, upgrade}: Pick<Scene, 'run' | 'apply' | 'upgrade'>): Promise<void> {
  const {surging, done} = upgrade.web
  await apply([...surging, ...done.slice(0, -1)])
  await expectStillWaiting(run, 'before the Deployment was done')
  const decidedAt = Date.now()
  await apply(done.slice(-1))
  expectDecidedAfter(decidedAt, await run.finished)
}

/** A kubeconfig's user whose exec plugin is this file. */
export function pluginUser(command: string) {
  return {exec: {apiVersion: 'client.authentication.k8s.io/v1', interactiveMode: 'Never', command}}
}

export function pluginPrinting(token: string): string {
  const credential = {apiVersion: 'client.authentication.k8s.io/v1', kind: 'ExecCredential', status: {token}}
  return `#!/bin/sh\necho '${JSON.stringify(credential)}'\n`
}
