import {afterAll, beforeAll, test} from '@jest/globals'
import {describeWithTools} from '../lab/describe-with-tools.js'
import {ALL_CUSTOM_KINDS} from '../lab/kinds.js'
import {CONTROL_PLANE_TOOLS, START_TIMEOUT_MS, startControlPlane} from '../lab/real/control-plane.js'
import {grant} from '../lab/real/rbac.js'
import {RealBackend} from '../lab/scenario/real-backend.js'
import {SCENARIO_TIMEOUT_MS} from '../lab/scenario/verify.js'
import {LASTING_FAULTS} from './faults-lasting.js'
import {endure, USERS, type Ground} from './faults-ordeal.js'
import {PASSING_FAULTS} from './faults-passing.js'

describeWithTools(CONTROL_PLANE_TOOLS, 'a real API server behind the fault proxy', () => {
  let ground: Ground
  beforeAll(async () => {
    const plane = await startControlPlane({crds: ALL_CUSTOM_KINDS, users: Object.keys(USERS)})
    ground = {backend: new RealBackend(plane), url: plane.url, ca: plane.authority.cert, token: plane.token}
    for (const [user, role] of Object.entries(USERS)) await grant(plane.api, user, role)
  }, START_TIMEOUT_MS)
  afterAll(() => ground?.backend.stop())

  for (const ordeal of [...LASTING_FAULTS, ...PASSING_FAULTS]) {
    test.concurrent(ordeal.title, () => endure(ordeal, ground), SCENARIO_TIMEOUT_MS)
  }
})
