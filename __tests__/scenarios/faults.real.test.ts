import {beforeAll} from '@jest/globals'
import {describeWithTools} from '../lab/describe-with-tools.js'
import {ALL_CUSTOM_KINDS} from '../lab/kinds.js'
import {CONTROL_PLANE_TOOLS, START_TIMEOUT_MS} from '../lab/real/control-plane.js'
import {grant} from '../lab/real/rbac.js'
import {sharedControlPlane} from '../lab/scenario/real-suite.js'
import {testRun} from '../lab/scenario/verify.js'
import {ORDEALS} from './faults/index.js'
import {endure, USERS} from './faults/ordeal.js'

describeWithTools(CONTROL_PLANE_TOOLS, 'a real API server behind the fault proxy', () => {
  const backend = sharedControlPlane({crds: ALL_CUSTOM_KINDS, users: Object.keys(USERS)})
  beforeAll(async () => {
    for (const [user, role] of Object.entries(USERS)) await grant(backend().plane.api, user, role)
  }, START_TIMEOUT_MS)

  for (const ordeal of ORDEALS.filter(each => !each.reachesNoServer)) {
    testRun(ordeal.title, () => {
      const {url, authority, token} = backend().plane
      return endure(ordeal, {backend: backend(), url, ca: authority.cert, token})
    })
  }
})
