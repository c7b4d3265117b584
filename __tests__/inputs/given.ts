import type {InputName} from '../../src/inputs/catalogue.js'
import {parseRequest, salvageRequest} from '../../src/inputs/request.js'
import type {InputSurroundings} from '../../src/inputs/targets.js'
import {InputError} from '../../src/model/errors.js'
import {chartsAmong, revisionAmong} from '../../src/model/goal.js'
import type {Request} from '../../src/model/request.js'
import type {WorkflowRun} from '../../src/model/workflow-run.js'

export type Inputs = Partial<Record<InputName, string>>
type Around = Partial<WorkflowRun> & {workspace?: string}

export function workflowRun(fields: Partial<WorkflowRun> = {}): WorkflowRun {
  return {
    apiUrl: 'https://git.example.com/api/v3',
    serverUrl: 'https://git.example.com',
    repository: 'acme/shop',
    runId: 1,
    url: '',
    eventName: 'push',
    sha: 'a'.repeat(40),
    tag: '',
    pullRequest: undefined,
    ...fields
  }
}

function surroundings({workspace = '', ...run}: Around): InputSurroundings {
  return {
    run: workflowRun(run),
    workspace,
    workloadKinds: [
      {resource: {kind: 'Deployment', plural: 'deployments', group: 'apps'}, shortNames: ['deploy']},
      {resource: {kind: 'Rollout', plural: 'rollouts', group: 'argoproj.io'}, shortNames: ['ro']}
    ]
  }
}

export const parse = (inputs: Inputs, around: Around = {}) =>
  parseRequest(name => inputs[name] ?? '', surroundings(around))

export const salvage = (inputs: Inputs, around: Around = {}) =>
  salvageRequest(name => inputs[name] ?? '', surroundings(around))

/** The message that the inputs are refused with, or `accepted`. Any other error is thrown on. */
export function refusal(inputs: Inputs, around: Around = {}): string {
  try {
    parse(inputs, around)
    return 'accepted'
  } catch (error) {
    if (error instanceof InputError) return error.message
    throw error
  }
}

/** What a request awaits, as flat as the inputs are. */
export function awaited({goal: {targets, policy}, release: {version}}: Request) {
  const charts = chartsAmong(targets)
  return {
    ...policy,
    version,
    charts: charts.map(({name}) => name),
    chartsNamed: charts.some(({named}) => named),
    revision: revisionAmong(targets)?.commit ?? '',
    workloads: targets.flatMap(target => (target.type === 'object' ? [target.ref] : []))
  }
}
