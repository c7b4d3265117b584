import type {ObjectRef} from '../../model/kubernetes.js'
import type {WorkloadNode} from '../../model/tree.js'
import type {Unavailable, WorkloadStatus} from '../api/index.js'
import {groupFindings, type Finding} from '../diagnosis/finding.js'

/** A workload or a nested deployer, once evaluated. */
export interface Node {
  ref: ObjectRef
  status: WorkloadStatus
  /** What is wrong with its pods, worst first. */
  findings: Finding[]
  children: Node[]
  /** On a nested deployer whose last attempt failed. */
  attemptFailed?: boolean
  /** The read that it lacks. While there is one, nothing above it is green. */
  blocked?: Unavailable
  /** For `stable-for`: a text for each container, which changes whenever that restarts. */
  restarts?: string[]
}

export function leaf(ref: ObjectRef, status: WorkloadStatus, findings: Finding[] = []): Node {
  return {ref, status, findings, children: []}
}

export function isRolledOut({status}: Node): boolean {
  return status.state === 'rolled_out'
}

/** The nodes and all below them, parents first. */
export function allNodes(nodes: readonly Node[]): Node[] {
  return nodes.flatMap(node => [node, ...allNodes(node.children)])
}

export function reportOf({ref: {kind, namespace, name}, status, findings, children}: Node): WorkloadNode {
  const {state, message, note = '', nextStep = '', replicas, progressive, canary, experiment} = status
  const detail = {problems: groupFindings(findings), replicas, progressive, canary, experiment}
  return {kind, namespace, name, message, state, note, nextStep, ...detail, children: children.map(reportOf)}
}
