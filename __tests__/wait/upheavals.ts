// What happens to a cluster in mid-wait, and the good releases that look much the same.
import {rollout, rolloutReplicaSet, updating} from '../fixtures/argo-rollouts.js'
import {PREVIOUS, WANTED} from '../fixtures/common.js'
import {attempt, awaitRetry, deploy, fail, failBeforeStorage, stall, succeed} from '../fixtures/helm-controller.js'
import {fluxUpgrade} from '../fixtures/upgrade.js'
import {deployment, job, replicaSet} from '../fixtures/workloads.js'
import {hastyUpgrade} from '../scenarios/cases/races.js'
import {NAMES} from './rig.js'
import type {Stage, Upheaval} from './stage.js'

const HALFWAY = '1 of 2'

type Ending = Parameters<Stage['wait']>

/** The release is Ready, and the wait has told that its Deployment is halfway. */
async function halfway(stage: Stage, ...ending: Ending) {
  const {before, story, web, source, release} = fluxUpgrade(NAMES, {spec: {upgrade: {disableWait: true}}})
  await stage.given(before)
  const run = stage.wait(...ending)
  await stage.write(source(), ...story.play(attempt(WANTED)), ...web.applied, ...web.surging, ...story.play(succeed()))
  await stage.told(run, HALFWAY, '"stage":"starting"')
  return {run, web, release, story, source}
}

/** Helm is at work, and the wait has told that the Job runs. `finish` lets all else succeed. */
async function migrating(stage: Stage, ...ending: Ending) {
  const {before, story, web, source, release} = fluxUpgrade(NAMES, {spec: {upgrade: {disableWaitForJobs: true}}})
  await stage.given(before)
  const run = stage.wait(...ending)
  let runs = 0
  const migration = (state: 'running' | 'complete' | 'failed') =>
    job({of: release, name: 'migrate', state}, {metadata: {uid: `run-${state === 'running' ? ++runs : runs}`}})
  await stage.write(source(), ...story.play(attempt(WANTED)), ...web.applied, migration('running'))
  await stage.told(run, 'migrate')
  const end = (state: 'complete' | 'failed') => stage.cluster.apply([migration(state), {removed: migration(state)}])
  return {run, migration, end, finish: () => stage.write(...web.done, ...story.play(succeed()))}
}

/** The release is Ready, and the right to read its unfinished Rollout has been taken away. */
async function blinded(stage: Stage, ...ending: Ending) {
  const {before, complete, release} = fluxUpgrade(NAMES)
  const canary = (...patches: object[]) =>
    rollout({of: release, name: 'canary', namespace: NAMES.namespace}, ...patches)
  await stage.given([...before, ...complete(), canary(updating())])
  const run = stage.wait(...ending)
  await stage.told(run, 'Rollout')
  const giveBack = stage.cluster.api.access.forbid({resources: ['rollouts.argoproj.io']})
  await stage.told(run, 'can no longer be read')
  return {run, giveBack, finish: () => stage.write(rolloutReplicaSet(canary()), canary())}
}

function removingBrokenWorkload(title: string, hasInventory: boolean): Upheaval {
  return {
    title,
    async play(stage) {
      const {before, story, web, source, release} = fluxUpgrade(NAMES)
      const worker = deployment({of: release, name: 'worker', version: PREVIOUS, available: 0, updated: 1})
      const inventory = (...objects: (typeof worker)[]) => (hasInventory ? objects : undefined)
      await stage.given([...before, worker, ...story.play(deploy(PREVIOUS, inventory(web.next(), worker)))])
      const run = stage.wait('rolled_out')
      await stage.write(source(), ...story.play(attempt(WANTED)), ...web.applied)
      await stage.told(run, 'worker')
      await stage.write({removed: worker}, ...web.done, ...story.play(succeed(inventory(web.next()))))
    }
  }
}

const VANISHING: Upheaval[] = [
  {
    title: 'an unfinished Deployment is deleted',
    async play(stage) {
      const {web} = await halfway(stage, 'timeout')
      await stage.write({removed: web.next()})
    }
  },
  {
    title: 'an unfinished Deployment is deleted, and made again',
    async play(stage) {
      const {run, web} = await halfway(stage, 'rolled_out')
      await stage.write({removed: web.next()})
      await stage.pass(10_000)
      stage.goesOn(run)
      await stage.write(...web.done)
    }
  },
  {
    title: 'an unfinished copy is deleted beside one that has rolled out',
    async play(stage) {
      const other = fluxUpgrade({...NAMES, namespace: NAMES.otherNamespace})
      stage.cluster.apply([...other.before, ...other.complete()])
      const {release, web} = await halfway(stage, 'timeout')
      await stage.write({removed: release}, {removed: web.next()})
    }
  },
  {
    title: 'a Job fails and is removed in one moment',
    async play(stage) {
      const {end, finish} = await migrating(stage, 'rollout_failed')
      end('failed')
      // A watch that is listed anew before it has told of that never will.
      await stage.pass(3_100)
      await finish()
    }
  },
  {
    title: 'a Job succeeds and is removed in one moment',
    async play(stage) {
      const {end, finish} = await migrating(stage, 'rolled_out')
      end('complete')
      await finish()
    }
  },
  {
    title: 'a Job fails, is removed, and is run again with success',
    async play(stage) {
      const {migration, end, finish} = await migrating(stage, 'rolled_out')
      end('failed')
      await stage.write(migration('running'))
      await stage.pass(10_000)
      end('complete')
      await finish()
    }
  },
  removingBrokenWorkload('an upgrade removes a broken workload', false),
  removingBrokenWorkload('an upgrade removes a broken workload from its inventory', true)
]

const REVOKED: Upheaval[] = [
  {
    title: 'the right to read an unfinished Rollout is revoked',
    async play(stage) {
      await blinded(stage, 'timeout')
    }
  },
  {
    title: 'the right to read an unfinished Rollout is revoked, and given back',
    async play(stage) {
      const {run, giveBack, finish} = await blinded(stage, 'rolled_out')
      await finish()
      await stage.pass(8_000)
      stage.goesOn(run)
      giveBack()
    }
  },
  {
    title: 'the right to read Deployments is revoked while their watch goes on',
    async play(stage) {
      const {web} = await halfway(stage, 'usage')
      stage.cluster.api.access.forbid({resources: ['deployments.apps']})
      await stage.write(...web.done)
    }
  }
]

const ROLLBACKS: Upheaval[] = [
  {
    title: 'a Deployment is rolled back by hand',
    async play(stage) {
      const {web, release} = await halfway(stage, 'rollout_failed')
      const back = (more = {}) => deployment({of: release, version: PREVIOUS, generation: 3, ...more})
      await stage.write(back({observedGeneration: 2, updated: 1, total: 3}), replicaSet(back()))
      await stage.write(replicaSet(web.next(), {total: 0, generation: 2}), back())
    }
  },
  {
    title: 'the wait is for the rollback of a release that never came up',
    async play(stage) {
      const {before, claim, web, story, source, release} = hastyUpgrade(NAMES)
      await stage.given([...before, ...claim, ...web.surging])
      const run = stage.wait('rolled_out', {version: PREVIOUS, strict: 'true', 'follow-timeout': '2m'})
      await stage.told(run, WANTED)
      const back = (more = {}) => deployment({of: release, version: PREVIOUS, generation: 3, ...more})
      await stage.write(source(PREVIOUS), ...story.play(attempt(PREVIOUS)))
      await stage.write(
        back({observedGeneration: 2, updated: 1, total: 3}),
        ...story.play(succeed()),
        replicaSet(back())
      )
      stage.goesOn(run)
      await stage.write(replicaSet(web.next(), {total: 0, generation: 2}), back())
    }
  }
]

function overtaken(title: string, firstFails: boolean): Upheaval {
  return {
    title,
    async play(stage) {
      const {before, story, web, source, release} = fluxUpgrade(NAMES)
      await stage.given(before)
      const first = stage.wait(firstFails ? 'rollout_failed' : 'rolled_out', {reconcile: 'true'})
      const second = stage.wait('rolled_out', {version: '1.2.1', reconcile: 'true'})
      await stage.write(source(), ...story.play(attempt(WANTED)), ...web.applied, ...web.surging)
      await stage.told(first, HALFWAY)
      await stage.write(...(firstFails ? story.play(fail(), stall()) : [...web.done, ...story.play(succeed())]))
      const fix = (more = {}) => deployment({of: release, version: '1.2.1', generation: 3, ...more})
      await stage.write(source('1.2.1'), ...story.play(attempt('1.2.1')), fix({observedGeneration: 2}))
      await stage.write(replicaSet(fix()), replicaSet(web.next(), {total: 0, generation: 3}), fix())
      stage.goesOn(second)
      await stage.write(...story.play(succeed()))
    }
  }
}

const TIMED: Upheaval[] = [
  {
    title: 'Flux fails for a minute, and then succeeds',
    async play(stage) {
      const {before, story, source, complete} = fluxUpgrade(NAMES)
      await stage.given(before)
      const tryInVain = () => story.play(attempt(WANTED), failBeforeStorage(), awaitRetry())
      await stage.write(source(), ...tryInVain(), ...tryInVain(), ...tryInVain())
      stage.wait('rolled_out')
      await stage.pass(60_000)
      await stage.write(...story.play(attempt(WANTED)))
      await stage.write(...complete())
    }
  },
  {
    title: 'a Deployment relapses for a moment during stable-for',
    async play(stage) {
      const {run, web} = await halfway(stage, 'rolled_out', {'stable-for': '30s'})
      await stage.write(...web.done)
      await stage.pass(20_000)
      await stage.write(web.next({available: 0}), web.next())
      await stage.pass(29_900)
      stage.goesOn(run)
    }
  }
]

export const UPHEAVALS: Upheaval[] = [
  ...VANISHING,
  ...REVOKED,
  ...ROLLBACKS,
  overtaken('two runs wait for a release and for the next', false),
  overtaken('two runs wait for a release that fails and for its fix', true),
  ...TIMED
]
