// A release whose pods nobody has seen, in a fleet and on the command line.
import {expect} from '@jest/globals'
import {WANTED} from '../../fixtures/common.js'
import {fluxUpgrade} from '../../fixtures/upgrade.js'
import {RELEASED_SHA, releasePullRequest} from '../../lab/action/events.js'
import {startProcess} from '../../lab/processes.js'
import {expectEnding} from '../../lab/scenario/verify.js'
import {tale, type World} from '../../lab/scenario/world.js'
import {awaitingUpgrade, checkOf, CLI_BUNDLE, laptop, releaseFlags} from './parts.js'

/** Staging runs the release. Production's goes to another cluster, and Helm does not wait for it. */
async function unseenOnProduction(world: World): Promise<void> {
  releasePullRequest(world.github, WANTED)
  await (await awaitingUpgrade(world, world.staging)).succeed()
  const spec = {kubeConfig: {secretRef: {name: 'edge'}}, install: {disableWait: true}, upgrade: {disableWait: true}}
  const {before, complete} = fluxUpgrade(world.names, {spec})
  await world.production.apply([...before, ...complete()])
}

export const UNVERIFIED = [
  {allowed: false, state: 'error', label: 'Unverified', exitCode: 3},
  {allowed: true, state: 'success', label: 'Passed unverified', exitCode: 0}
].map(({allowed, state, label, exitCode}) =>
  tale(`a fleet with unseen pods and allow-unverified: ${allowed} ends as "${label}"`, async world => {
    const {github} = world
    await unseenOnProduction(world)
    const result = await world.start({installation: 'staging, production', 'allow-unverified': `${allowed}`}).finished

    expectEnding(result, 'unverified', allowed)
    expect(github.statesOn(RELEASED_SHA)).toEqual({[checkOf(world)]: 'success', [checkOf(world, 'production')]: state})
    for (const page of [result.summary, github.comments[0].body]) {
      expect(page).toMatch(new RegExp(`### ⚠️ ${label}: .* on 1 of 2 installations[^]*remote-clusters`))
    }
    expect(result.log).toContain(`::${allowed ? 'warning' : 'error'}::${label}`)

    const flags = [...releaseFlags(world), '--installation=staging,production', `--allow-unverified=${allowed}`]
    const cli = await startProcess(process.execPath, [CLI_BUNDLE, ...flags], laptop(world)).finished
    expect(cli.exitCode).toBe(exitCode)
    expect(JSON.parse(cli.stdout)).toMatchObject([{exitCode: 0}, {verdict: 'unverified', exitCode}])
  })
)
