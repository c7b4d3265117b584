// Flux's objects, as a team writes them.
import type {Files} from '../../lab/live/publisher.js'
import type {Stage} from '../../lab/live/stage.js'
import {mergePatch, type Manifest} from '../../lab/manifest.js'
import {webChart, type Build} from './manifests.js'

export const HELM = ['source-controller', 'helm-controller']
export const KUSTOMIZE = ['source-controller', 'kustomize-controller']
export const HELM_AND_KUSTOMIZE = [...HELM, 'kustomize-controller']

export const NO_WAIT = {upgrade: {disableWait: true}}
/** Sources are polled often, as if a webhook told them. Deployers keep a usual interval, and so act only on news. */
const POLLING = '5s'
const INTERVAL = '10m'

export type ChartSource = 'registry' | 'helm-repository'

export function isReady(object: Manifest): boolean {
  return object.status?.observedGeneration === object.metadata.generation && hasCondition('Ready', 'True')(object)
}

export function hasCondition(type: string, status: string, reason?: string) {
  return (object: Manifest): boolean =>
    object.status?.conditions?.some(
      (each: any) => each.type === type && each.status === status && (reason ?? each.reason) === each.reason
    )
}

export function ociRepository(s: Stage, spec: object, name = s.name): Manifest {
  const fields = {url: `${s.publish.ociUrl}/${name}`, insecure: true, interval: POLLING, ...spec}
  return s.object(s.apiVersionOf('OCIRepository'), 'OCIRepository', {spec: fields}, name)
}

export function gitRepository(s: Stage, spec: object = {}): Manifest {
  const fields = {url: s.publish.gitUrl, ref: {branch: 'main'}, interval: POLLING, ...spec}
  return s.object(s.apiVersionOf('GitRepository'), 'GitRepository', {spec: fields})
}

export function helmRelease(s: Stage, spec: object, name = s.name): Manifest {
  return s.object(s.apiVersionOf('HelmRelease'), 'HelmRelease', {spec: {interval: INTERVAL, ...spec}}, name)
}

export function kustomization(s: Stage, path: string, spec: object = {}, name = s.name): Manifest {
  const sourceRef = {kind: 'GitRepository', name: s.name}
  const fields = {interval: INTERVAL, sourceRef, path, prune: true, targetNamespace: s.namespace, ...spec}
  return s.object(s.apiVersionOf('Kustomization'), 'Kustomization', {spec: fields}, name)
}

/** What a webhook receiver, or `flux reconcile`, does. */
export function askToReconcile(s: Stage, object: Manifest): Promise<void> {
  return s.patch(object, {metadata: {annotations: {'reconcile.fluxcd.io/requestedAt': new Date().toISOString()}}})
}

export interface ReleaseOptions {
  /** The HelmRelease's. */
  spec?: object
  /** A pin; by default it follows 1.x. */
  pin?: string
  /** The source's. */
  interval?: string
  name?: string
}

/** A HelmRelease with its source, and the way to publish its chart. */
export class Release {
  readonly name: string
  readonly source: Manifest
  readonly object: Manifest

  constructor(
    private readonly s: Stage,
    private readonly from: ChartSource,
    {spec = {}, pin, interval = POLLING, name = s.name}: ReleaseOptions = {}
  ) {
    this.name = name
    if (from === 'registry') {
      this.source = ociRepository(s, {interval, ref: pin ? {tag: pin} : {semver: '1.x'}}, name)
      this.object = helmRelease(s, {chartRef: {kind: 'OCIRepository', name}, ...spec}, name)
    } else {
      const fields = {spec: {url: s.publish.helmUrlOf(name), interval}}
      this.source = s.object(s.apiVersionOf('HelmRepository'), 'HelmRepository', fields, name)
      const chart = {spec: {chart: name, version: pin ?? '1.x', sourceRef: {kind: 'HelmRepository', name}}}
      this.object = helmRelease(s, mergePatch({chart}, spec), name)
    }
  }

  get chartRepository(): string {
    return this.from === 'registry' ? this.s.publish.ociUrl : this.s.publish.helmUrlOf(this.name)
  }

  push(version: string, build?: Build, ...others: Manifest[]): Promise<void> {
    return this.pushChart(webChart(this.name, version, build, ...others))
  }

  pushChart(files: Files): Promise<void> {
    return this.s.publish.chart(this.from, files)
  }

  create(): Promise<void> {
    return this.s.create(this.source, this.object)
  }

  /** Publishes the chart, and waits until Flux has installed it. */
  async install(files = webChart(this.name, '1.1.0')): Promise<this> {
    await this.pushChart(files)
    await this.create()
    await this.seen(isReady)
    return this
  }

  pin(version: string): Promise<void> {
    return this.from === 'registry'
      ? this.s.patch(this.source, {spec: {ref: {tag: version}}})
      : this.patch({chart: {spec: {version}}})
  }

  patch(spec: object): Promise<void> {
    return this.s.patch(this.object, {spec})
  }

  seen(test: (release: Manifest) => unknown) {
    return this.s.seen('HelmRelease', test, this.name)
  }

  /** Until Flux has given up. */
  stalled() {
    return this.seen(hasCondition('Stalled', 'True'))
  }

  /** Until Flux says that the version is deployed. */
  settledAt(version: string) {
    return this.seen(release => isReady(release) && release.status.history[0].chartVersion.startsWith(version))
  }
}

/** Starts the wait for a version of the scenario's chart. */
export function waitForChart(s: Stage, inputs: Record<string, string> = {}): Promise<void> {
  return s.wait({version: '1.2.0', charts: s.name, ...inputs})
}

/** The usual beginning: 1.1.0 runs, and the wait for 1.2.0 has started. */
export async function awaitingUpgrade(
  s: Stage,
  from: ChartSource,
  options?: ReleaseOptions,
  inputs?: Record<string, string>
) {
  const release = await new Release(s, from, options).install()
  await waitForChart(s, inputs)
  return release
}
