import {asRecord} from '../../model/json.js'
import {isPending} from '../../model/snapshot.js'
import {listSome} from '../../model/words.js'
import type {GitHub} from '../api.js'
import {GitHubError} from '../errors.js'
import type {Data, Rest} from '../octokit.js'
import {unlessAbsent} from '../refs.js'
import {fitLine} from '../text.js'
import {deploymentTaskOf} from './identity.js'
import {bareEndingOf, bareOutcome, LONGEST_DESCRIPTION, outcomeOf, type Outcome} from './outcome.js'
import {installationsOf, worstEnding, type Scene} from './scene.js'
import {Ledger, NEVER, NOW, type DeploymentPlace, type Report, type UnsettledDeployment} from './task.js'

// Every success retires those before it, so only the latest few can still be active.
const RECENT_DEPLOYMENTS = 10

type GitHubDeployment = Data<Rest['repos']['getDeployment']>

/** One GitHub Deployment for the whole step: an environment is released only when all its installations are. */
export class DeploymentReport implements Report {
  readonly feature = 'deployment'
  readonly ledger = new Ledger(() => this.scene.save())
  private id: number | undefined
  private announced = false

  constructor(
    private readonly scene: Scene,
    private readonly place: DeploymentPlace
  ) {}

  dueAt(): number {
    if (worstEnding(this.scene)) return this.ledger.settled ? NEVER : NOW
    return !this.announced && this.scene.snapshots.some(isPending) ? NOW : NEVER
  }

  async run(signal: AbortSignal): Promise<void> {
    const {github, run, render, waitId} = this.scene
    // A creation whose answer was lost may have worked.
    if (this.ledger.open) this.id ??= await findOwn(github, this.place, waitId, signal)
    const id = (this.id ??= await this.ledger.write(false, () => this.create(signal)))
    const ending = worstEnding(this.scene)
    const snapshot = ending ?? this.scene.snapshots.find(isPending)
    if (!snapshot) return
    const outcome = outcomeOf(snapshot, render, this.scene.snapshots)
    await this.ledger.write(ending !== undefined, () => postStatus(github, id, outcome, run.url, signal))
    this.announced = true
    // The verdict is recorded, and the next success retires what this one could not.
    if (ending?.verdict === 'rolled_out') await retireEarlier(github, this.place, id, signal).catch(() => undefined)
  }

  unsettled(): UnsettledDeployment | undefined {
    if (!this.ledger.needsPostStep) return undefined
    return {kind: 'deployment', ...this.place, id: this.id, ...bareEndingOf(worstEnding(this.scene))}
  }

  private async create(signal: AbortSignal): Promise<number> {
    const {github, request, snapshots, waitId} = this.scene
    const {name} = request.reporting
    const installations = installationsOf(this.scene) ?? []
    const {status, data} = await github.rest.repos.createDeployment({
      ...github.repo(signal),
      ref: this.place.sha,
      environment: this.place.environment,
      task: deploymentTaskOf(this.place.identity),
      description: fitLine(`${name} on ${listSome(installations)}`, LONGEST_DESCRIPTION),
      payload: {waitId, name, version: snapshots[0]?.version, installations},
      // Left to its defaults, GitHub merges the default branch into the ref and demands our own pending status.
      auto_merge: false,
      required_contexts: []
    })
    if ('id' in data) return data.id
    throw new GitHubError('rejected', status, `GitHub answered ${status} without a deployment`)
  }
}

export async function settleDeployment(
  github: GitHub,
  deployment: UnsettledDeployment,
  {runUrl, waitId}: {runUrl: string; waitId: string},
  signal: AbortSignal
): Promise<void> {
  const id = deployment.id ?? (await findOwn(github, deployment, waitId, signal))
  if (id === undefined) return
  const state = await unlessAbsent(stateOf(github, id, signal))
  if (!state || state === 'in_progress') await postStatus(github, id, bareOutcome(deployment), runUrl, signal)
}

/** Newest first. */
async function listRecent(
  github: GitHub,
  {environment, identity}: DeploymentPlace,
  signal: AbortSignal
): Promise<GitHubDeployment[]> {
  const filter = {environment, task: deploymentTaskOf(identity), per_page: RECENT_DEPLOYMENTS}
  return (await github.rest.repos.listDeployments({...github.repo(signal), ...filter})).data
}

async function findOwn(
  github: GitHub,
  place: DeploymentPlace,
  waitId: string,
  signal: AbortSignal
): Promise<number | undefined> {
  return (await listRecent(github, place, signal)).find(({payload}) => asRecord(payload).waitId === waitId)?.id
}

async function stateOf(github: GitHub, id: number, signal: AbortSignal): Promise<string | undefined> {
  const latest = {...github.repo(signal), deployment_id: id, per_page: 1}
  return (await github.rest.repos.listDeploymentStatuses(latest)).data[0]?.state
}

/** What `auto_inactive` would do, but sparing other components and matrix jobs that share the environment. */
async function retireEarlier(
  github: GitHub,
  place: DeploymentPlace,
  latest: number,
  signal: AbortSignal
): Promise<void> {
  const earlier = (await listRecent(github, place, signal)).filter(({id}) => id < latest)
  await Promise.allSettled(
    earlier.map(async ({id}) => {
      if ((await stateOf(github, id, signal)) !== 'success') return
      await github.rest.repos.createDeploymentStatus({
        ...github.repo(signal),
        deployment_id: id,
        state: 'inactive',
        auto_inactive: false
      })
    })
  )
}

async function postStatus(
  github: GitHub,
  id: number,
  {state, description}: Outcome,
  runUrl: string,
  signal: AbortSignal
): Promise<void> {
  await github.rest.repos.createDeploymentStatus({
    ...github.repo(signal),
    deployment_id: id,
    state: state === 'pending' ? 'in_progress' : state,
    description,
    log_url: runUrl || undefined,
    auto_inactive: false
  })
}
