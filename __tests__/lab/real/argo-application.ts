// One Application in the hands of real Argo CD, and what a person would do to it.
import {application, REFRESH_ANNOTATION} from '../../fixtures/argo-cd.js'
import type {Manifest} from '../manifest.js'
import type {RestClient} from '../rest-client.js'
import type {Names} from '../scenario/scenario.js'
import {until} from '../until.js'
import type {ArgoLab} from './argo-lab.js'

const POLL_MS = 200

export class ArgoApplication {
  private readonly api: RestClient
  private readonly reference: Manifest

  /** For one that exists already, or that another Application is to make. */
  constructor(
    lab: ArgoLab,
    readonly names: Names
  ) {
    this.api = lab.backend.plane.api
    this.reference = application({}, names)
  }

  /** Makes the namespaces too. */
  static async create(lab: ArgoLab, names: Names, source: object | object[], patch?: object): Promise<ArgoApplication> {
    await lab.backend.addNamespace(names.namespace)
    await lab.backend.addNamespace(names.otherNamespace)
    await lab.backend.plane.api.create(application(source, names, patch))
    return new ArgoApplication(lab, names)
  }

  async edit(patch: object): Promise<void> {
    await this.api.patch(this.reference, patch)
  }

  /** Stands for Argo CD's next poll. */
  refresh(): Promise<void> {
    return this.edit({metadata: {annotations: {[REFRESH_ANNOTATION]: 'normal'}}})
  }

  /** What `argocd app sync` writes. */
  async sync(request: object = {}): Promise<void> {
    const {revision, revisions} = (await this.status()).sync
    await this.edit({operation: {initiatedBy: {username: 'lab'}, sync: {revision, revisions, ...request}}})
  }

  async status(): Promise<any> {
    return (await this.api.get(this.reference))?.status ?? {}
  }

  async until(what: string, holds: (status: any) => unknown): Promise<this> {
    try {
      await until(`${this.names.name} to be ${what}`, async () => holds(await this.status()), {pollMs: POLL_MS})
      return this
    } catch (error) {
      throw new Error(`${(error as Error).message}. Its status: ${JSON.stringify(await this.status())}`, {cause: error})
    }
  }

  untilHealthy(): Promise<this> {
    return this.until(
      'synced and healthy',
      ({sync, health, operationState}) =>
        sync?.status === 'Synced' && health?.status === 'Healthy' && operationState?.phase === 'Succeeded'
    )
  }
}
