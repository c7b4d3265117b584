import {fluxKinds} from '../kinds.js'
import {RealBackend} from '../scenario/real-backend.js'
import {startControlPlane} from './control-plane.js'
import {startKubelet, type Kubelet} from './kubelet.js'

export interface HelmLab {
  backend: RealBackend
  kubelet: Kubelet
  stop(): Promise<void>
}

/** A control plane on which real Helm and the real workload controllers can complete a rollout. */
export async function startHelmLab({crds = fluxKinds()} = {}): Promise<HelmLab> {
  const plane = await startControlPlane({controllerManager: true, crds})
  try {
    const kubelet = await startKubelet(plane.api)
    return {backend: new RealBackend(plane), kubelet, stop: () => kubelet.stop().finally(plane.stop)}
  } catch (error) {
    await plane.stop()
    throw error
  }
}
