// All that a live scenario can do, in a namespace, a chart name and a repository of its own.
import {setTimeout as sleep} from 'node:timers/promises'
import {releasePullRequest} from '../action/events.js'
import type {GitHubServer} from '../github.js'
import {apiVersionOf, CURRENT_FLUX} from '../kinds.js'
import type {Manifest} from '../manifest.js'
import {until} from '../until.js'
import {Facts, PATIENCE, type Evidence} from './evidence.js'
import type {Entry} from './journal.js'
import type {LiveLab} from './lab.js'
import {Publisher} from './publisher.js'
import type {LiveScenario} from './scenario.js'
import {startBundle, startWorkflow, type Step} from './step.js'

// The first line of the log's group for the cluster.
const HAS_LOOKED = /Waiting for (?!the release)[^]*\[\d/

/** The wait, and the moment in the cluster's history at which it began. */
export interface Start {
  step: Step
  inputs: Record<string, string>
  at: number
  version: number
}

export class Stage {
  /** Of the chart, and of most objects. */
  readonly name: string
  readonly namespace: string
  /** The release of Flux that runs. */
  readonly flux: string
  readonly publish: Publisher
  readonly facts: Facts
  readonly unknowable: {why: string; from?: Entry; to?: Entry}[] = []
  start: Start | undefined

  constructor(
    private readonly lab: LiveLab,
    private readonly scenario: LiveScenario,
    private readonly github: GitHubServer
  ) {
    const name = scenario.id.replace(/\W+/g, '-')
    this.name = scenario.names?.name ?? name
    this.namespace = scenario.names?.namespace ?? `team-${name}`
    this.flux = scenario.flux ?? CURRENT_FLUX
    github.repository = `example/${this.name}`
    this.publish = new Publisher(lab, this.name, github)
    this.facts = new Facts(lab.witness.reportsIn(this.namespace), lab.journal.of(this.namespace))
  }

  apiVersionOf(kind: string): string {
    return apiVersionOf(this.lab.kinds.find(each => each.kind === kind)!)
  }

  /** An object in this namespace; by default, with the chart's name. */
  object(apiVersion: string, kind: string, fields: object, name = this.name): Manifest {
    const {metadata, ...rest} = fields as {metadata?: object}
    return {apiVersion, kind, metadata: {name, namespace: this.namespace, ...metadata}, ...rest}
  }

  async create(...objects: Manifest[]): Promise<void> {
    for (const object of objects) await this.lab.plane.api.create(object)
  }

  async patch(object: Manifest, patch: object): Promise<void> {
    await this.lab.plane.api.patch(object, patch)
  }

  kubectl(...args: string[]): Promise<string> {
    return this.lab.plane.kubectl('--namespace', this.namespace, ...args)
  }

  helm(...args: string[]): Promise<string> {
    return this.lab.plane.helm('--namespace', this.namespace, ...args)
  }

  /** While it is down, a container that starts crashes. */
  database(state: 'up' | 'down'): void {
    this.lab.witness.outages[state === 'down' ? 'add' : 'delete'](this.namespace)
  }

  /** Decides what a canary's check answers from now on, and returns its address. */
  check(name: string, outcome: 'passes' | 'fails'): string {
    const path = `/${this.namespace}/${name}`
    this.lab.checks.failing[outcome === 'fails' ? 'add' : 'delete'](path)
    return this.lab.checks.url + path
  }

  async checkFailed(name: string, times = 1): Promise<Evidence> {
    const what = `the check ${name} has failed ${times === 1 ? 'once' : `${times} times`}`
    const find = () => this.lab.checks.failures.filter(({path}) => path === `/${this.namespace}/${name}`)[times - 1]
    return {what, moment: await until(what, find, PATIENCE)}
  }

  /** Waits until the object is in that state, now or later. Statuses may pace a scenario, but are not its truth. */
  seen(kind: string, test: (object: Manifest) => unknown, name: string | RegExp = this.name): Promise<Entry> {
    const entries = this.lab.journal.of(this.namespace)
    const isNamed = (text: string) => (typeof name === 'string' ? text === name : name.test(text))
    const isIt = ({object}: Entry) => object.kind === kind && isNamed(object.metadata.name)
    const now = Math.max(0, entries.findLastIndex(isIt))
    const find = () => entries.slice(now).find(entry => isIt(entry) && test(entry.object))
    return until(`${kind} ${name} to satisfy ${test}`, find, PATIENCE)
  }

  pause(seconds: number): Promise<void> {
    return sleep(seconds * 1000)
  }

  /** Starts the step, and with it the recording. Returns once the step has had its first look. */
  async wait(inputs: Record<string, string>): Promise<void> {
    const {lab, github} = this
    if (inputs.version) releasePullRequest(github, inputs.version)
    const [version, at] = [await lab.journal.newestVersion(), Date.now()]
    const options = {inputs, github, kubeconfig: await lab.kubeconfigFor(inputs)}
    const step = this.scenario.inWorkflow ? await startWorkflow(options) : startBundle(options)
    this.start = {step, inputs, at, version}
    await until('the step to look', () => step.hasEnded() || HAS_LOOKED.test(step.log()), PATIENCE)
  }

  /** A step that starts between these changes cannot tell the outcome. They default to the recording's ends. */
  cannotBeKnown(why: string, between: {from?: Entry; to?: Entry}): void {
    this.unknowable.push({why, ...between})
  }
}
