import {startControlPlane} from '../real/control-plane.js'
import {embeddedBackend} from '../scenario/embedded-backend.js'
import {play, type Played, type Staging} from '../scenario/play.js'
import {RealBackend} from '../scenario/real-backend.js'
import {customKindsOf, type Names, type Scenario} from '../scenario/scenario.js'

export const DEMO_NAMES: Names = {name: 'web', namespace: 'apps', otherNamespace: 'edge'}

/** Any scenario can be a demo. */
export interface Demo extends Scenario {
  /** What `--real` does, where that is more than playing the script on a real API server. */
  withRealHelm?(staging: Staging): Promise<Played>
}

export async function playDemo(demo: Demo, isReal: boolean, staging: Staging): Promise<Played> {
  if (isReal && demo.withRealHelm) return demo.withRealHelm(staging)
  const crds = customKindsOf(demo)
  const backend = isReal ? new RealBackend(await startControlPlane({crds})) : await embeddedBackend({crds})
  return play(backend, DEMO_NAMES, demo.script(DEMO_NAMES), staging).finally(() => backend.stop())
}
