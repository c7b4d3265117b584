import {afterAll, beforeAll} from '@jest/globals'
import {describeWithTools} from '../describe-with-tools.js'
import {fluxKinds} from '../kinds.js'
import {CONTROL_PLANE_TOOLS, START_TIMEOUT_MS, startControlPlane} from '../real/control-plane.js'
import {RealBackend} from '../scenario/real-backend.js'
import {testConformance} from './conformance.js'

describeWithTools(CONTROL_PLANE_TOOLS, 'a real API server does what the embedded one does', () => {
  let backend: RealBackend
  beforeAll(async () => {
    backend = new RealBackend(await startControlPlane({crds: fluxKinds()}))
  }, START_TIMEOUT_MS)
  afterAll(() => backend?.stop())

  testConformance(() => backend)
})
