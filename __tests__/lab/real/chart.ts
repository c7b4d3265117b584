// The lab's chart: a Deployment, a StatefulSet and a DaemonSet, and a second Deployment in the other namespace.
import {cpSync, writeFileSync} from 'node:fs'
import {join} from 'node:path'
import {fileURLToPath} from 'node:url'
import type {PodState} from '../../fixtures/pods.js'
import type {Manifest} from '../manifest.js'
import type {Names} from '../scenario/scenario.js'

const CHART_SOURCE = fileURLToPath(new URL('chart', import.meta.url))

export interface ChartValues {
  /** What becomes of the main Deployment's new pods. */
  webState?: PodState
  webReplicas?: number
  progressDeadlineSeconds?: number
  /** Adds a hook Job whose pod fails. */
  failingHook?: 'pre-upgrade' | 'post-upgrade'
  /** The version in the images and labels, if not the chart's own. */
  rendersAs?: string
}

/** Returns the folder. */
export function writeChart(folder: string, {name, otherNamespace}: Names, version: string, values: ChartValues = {}) {
  cpSync(CHART_SOURCE, folder, {recursive: true})
  writeFileSync(join(folder, 'Chart.yaml'), JSON.stringify({apiVersion: 'v2', name, version}))
  writeFileSync(join(folder, 'values.yaml'), JSON.stringify({...values, otherNamespace}))
  return folder
}

/** Only their identities. */
export function workloadsOfChart({name, namespace, otherNamespace}: Names): Manifest[] {
  return [
    {kind: 'Deployment', metadata: {name, namespace}},
    {kind: 'StatefulSet', metadata: {name: `${name}-store`, namespace}},
    {kind: 'DaemonSet', metadata: {name: `${name}-agent`, namespace}},
    {kind: 'Deployment', metadata: {name: `${name}-gateway`, namespace: otherNamespace}}
  ].map(workload => ({apiVersion: 'apps/v1', ...workload}))
}
