import type {Goal} from '../../model/goal.js'
import type {DeploymentNode} from '../../model/tree.js'
import {Remarks, type Context, type FailingContainer, type ReconcileRequest} from '../api/index.js'
import {fold} from './fold.js'
import {matchTargets} from './match.js'
import {vanishedCopies} from './seen/vanished-copy.js'
import {evaluateTargets} from './targets.js'
import {conclude, type Conclusion} from './verdict.js'

export type Judgement = Conclusion & {
  deployments: DeploymentNode[]
  warnings: string[]
  /** Whether all that the verdict needs could be read. If not, the deployments are incomplete. */
  readState: 'complete' | 'loading' | 'failing'
  /** Whether it showed something to remember, if only it had been a consistent read. */
  wantsConsistentRead: boolean
  reconcileRequests: readonly ReconcileRequest[]
  failingContainers: readonly FailingContainer[]
}

/** One pass over all that the view holds: match, evaluate, fold, conclude. With `timeIsUp` it ends in a verdict. */
export function judge(goal: Goal, tools: Pick<Context, 'view' | 'memory' | 'kinds'>, timeIsUp: boolean): Judgement {
  const {targets, selection, policy} = goal
  const remarks = new Remarks()
  const context = {...tools, selection, policy, remarks, timeIsUp}

  const {matches, unsearched} = matchTargets(targets, context)
  const roots = evaluateTargets(targets, matches, context)
  const vanished = unsearched.length === 0 ? vanishedCopies(roots, context) : []
  const deployments = [...roots, ...vanished].map(root => fold(root, context))
  const blocked = [...unsearched, ...deployments.flatMap(deployment => deployment.blocked)]
  const conclusion = conclude({targets, deployments, blocked}, context)
  return {
    ...conclusion,
    deployments: deployments.map(({report}) => report),
    warnings: [...remarks.warnings],
    readState: blocked.length === 0 ? 'complete' : blocked.every(({why}) => why === 'loading') ? 'loading' : 'failing',
    wantsConsistentRead: remarks.wantsConsistentRead,
    reconcileRequests: policy.reconcile ? remarks.reconcileRequests : [],
    failingContainers: policy.podLogLines > 0 ? remarks.failingContainers : []
  }
}
