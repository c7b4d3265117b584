// Plays the kubelet: it runs nothing, and only writes the statuses of pods.
import {setTimeout as sleep} from 'node:timers/promises'
import {podStatus, type PodState} from '../../fixtures/pods.js'
import type {Manifest} from '../manifest.js'
import {RestError, type RestClient} from '../rest-client.js'

/** On a pod's template: the PodState that the pod reaches. By default, `ready`. */
const STATE_ANNOTATION = 'lab.example.com/state'

const POLL_MS = 150
// No other pod needs tending. Reading them all from etcd this often would keep the API server busy.
const PENDING_PODS = '/api/v1/pods?fieldSelector=status.phase=Pending&resourceVersion=0'

export interface Kubelet {
  /** Pods of the namespace that have not started stay in ContainerCreating until the returned function is called. */
  hold(namespace: string): () => void
  /** Rejects if the kubelet broke down meanwhile. */
  stop(): Promise<void>
}

export async function startKubelet(api: RestClient): Promise<Kubelet> {
  // DaemonSets need a node to want a pod on.
  await api.create({apiVersion: 'v1', kind: 'Node', metadata: {name: 'node-1'}})
  const held = new Set<string | undefined>()
  const pods = new Map<string, PodState>()
  let isStopped = false

  async function tend(pod: Manifest): Promise<void> {
    const {uid, namespace, annotations} = pod.metadata
    const known = pods.get(uid)
    const mayRun = (known && known !== 'creating') || !held.has(namespace)
    const state = mayRun ? (annotations?.[STATE_ANNOTATION] ?? 'ready') : 'creating'
    if (state === known) return
    pods.set(uid, state)
    try {
      await api.putStatus({...pod, status: podStatus(pod.spec, {state})})
    } catch (error) {
      const isGone = error instanceof RestError && error.status === 404
      if (!isGone) throw error
    }
  }

  async function run(): Promise<void> {
    while (!isStopped) {
      const {items} = await api.request('GET', PENDING_PODS)
      await Promise.all(items.map((pod: Manifest) => tend({...pod, apiVersion: 'v1', kind: 'Pod'})))
      await sleep(POLL_MS)
    }
  }

  const running = run()
  running.catch(error => process.stderr.write(`The lab's kubelet broke down: ${error}\n`))
  return {
    hold(namespace) {
      held.add(namespace)
      return () => held.delete(namespace)
    },
    stop() {
      isStopped = true
      return running
    }
  }
}
