// Plays Flux for one HelmRelease: real Helm does the work, and the statuses are written as Flux writes them.
import {join} from 'node:path'
import {fluxLabels} from '../../fixtures/common.js'
import {helmRelease, ociRepository} from '../../fixtures/flux.js'
import {attempt, fail, rollBack, succeed} from '../../fixtures/helm-controller.js'
import {Story, type Move} from '../../fixtures/story.js'
import type {Manifest} from '../manifest.js'
import type {RealBackend} from '../scenario/real-backend.js'
import type {Names} from '../scenario/scenario.js'
import {workloadsOfChart, writeChart, type ChartValues} from './chart.js'

export interface HelmOptions extends ChartValues {
  /** How long Helm waits for the workloads. 0 plays `disableWait`. */
  waitSeconds?: number
}

export class FluxRelease {
  private readonly story: Story

  private constructor(
    private readonly backend: RealBackend,
    readonly names: Names,
    release: Manifest
  ) {
    this.story = new Story(release)
  }

  /** Makes the namespaces, the HelmRelease and an OCIRepository that has fetched nothing yet. */
  static async create(backend: RealBackend, names: Names, options: {retries?: number} = {}): Promise<FluxRelease> {
    const release = helmRelease({...names, ...options})
    await backend.addNamespace(names.namespace)
    await backend.addNamespace(names.otherNamespace)
    await backend.apply(ociRepository({...names, fetched: null}))
    await backend.apply(release)
    return new FluxRelease(backend, names, release)
  }

  /** The source fetches the version, and Helm installs it or upgrades to it. Says whether Helm succeeded. */
  async deploy(version: string, {waitSeconds = 200, ...values}: HelmOptions = {}): Promise<boolean> {
    const {name} = this.names
    await this.backend.apply(ociRepository({...this.names, fetched: version}))
    await this.write(attempt(version))

    const allValues = JSON.stringify({...values, deployerLabels: fluxLabels(this.story.current)})
    const waiting = waitSeconds > 0 ? ['--wait', `--timeout=${waitSeconds}s`] : []
    try {
      await this.helm('upgrade', '--install', name, this.chartAt(version), '--set-json', allValues, ...waiting)
    } catch (error) {
      const cause = /(?:UPGRADE|INSTALLATION) FAILED: ([^]*)/.exec(String(error))?.[1]
      if (!cause) throw error
      await this.write(fail(cause.trim(), this.workloads()))
      return false
    }
    await this.write(succeed(this.workloads()))
    return true
  }

  /** Goes back to the revision before, and waits for its workloads. */
  async rollBack(): Promise<void> {
    await this.helm('rollback', this.names.name, '--wait')
    await this.write(rollBack())
  }

  async write(...moves: Move[]): Promise<void> {
    for (const state of this.story.play(...moves)) await this.backend.apply(state)
  }

  workloads(): Manifest[] {
    return workloadsOfChart(this.names)
  }

  private helm(...args: string[]): Promise<string> {
    return this.backend.plane.helm(...args, '--namespace', this.names.namespace)
  }

  private chartAt(version: string): string {
    return writeChart(join(this.backend.plane.folder, `${this.names.name}-${version}`), this.names, version)
  }
}
