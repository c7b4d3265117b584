import {CHART, WANTED} from '../fixtures/common.js'
import {attempt, deploy} from '../fixtures/helm-controller.js'
import {fluxUpgrade} from '../fixtures/upgrade.js'
import {isRemoval, type Change} from '../lab/scenario/scenario.js'
import type {Manifest} from '../lab/manifest.js'
import {FakeCluster, type Asked} from './fake-view.js'

export const MINUTE = 60_000

/** Whole passes over a cluster that changes between them. */
export class Waiting {
  readonly cluster = new FakeCluster()
  private readonly objects = new Map<string, Manifest>()

  constructor(
    given: Change[],
    private readonly goal: Asked = {}
  ) {
    // The fixtures tell the real time.
    this.cluster.now = Date.now()
    this.write(given)
  }

  /** Judges after these writes. */
  see(...changes: Change[]) {
    this.write(changes)
    return this.pass(false)
  }

  after(ms: number) {
    this.cluster.now += ms
    return this.pass(false)
  }

  atDeadline() {
    return this.pass(true)
  }

  cannotRead(why: FakeCluster['unavailable'][string], ...kinds: string[]): this {
    for (const kind of kinds) this.cluster.unavailable[kind] = why
    return this
  }

  private write(changes: Change[]): void {
    const key = ({kind, metadata}: Manifest) => `${kind} ${metadata.namespace}/${metadata.name}`
    for (const change of changes) {
      if (isRemoval(change)) this.objects.delete(key(change.removed))
      else this.objects.set(key(change), change)
    }
    this.cluster.objects = [...this.objects.values()]
  }

  private pass(timeIsUp: boolean) {
    const wanted = {charts: [CHART], ...this.goal}
    const result = this.cluster.judge(wanted, timeIsUp)
    const [deployer] = result.deployments
    return {...result, deployer, workloads: deployer?.workloads ?? []}
  }
}

/** An upgrade at the point where the Deployment has the new spec and its first new pod is due. */
export function upgrade(helm: 'is waiting' | 'is done', options?: Parameters<typeof fluxUpgrade>[1]) {
  const parts = fluxUpgrade({}, options)
  const {before, source, story, web} = parts
  const states = story.play(helm === 'is done' ? deploy(WANTED) : attempt(WANTED))
  return {...parts, given: [...before, source(), ...web.surging, ...states]}
}

/** The goal of waiting for just this object. */
export function naming(...objects: Manifest[]): Asked {
  const workloads = objects.map(({apiVersion, kind, metadata: {namespace = '', name}}) => ({
    group: apiVersion.split('/').at(-2) ?? '',
    kind,
    namespace,
    name
  }))
  return {charts: [], version: '', workloads}
}
