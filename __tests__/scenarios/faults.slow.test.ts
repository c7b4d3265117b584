import {test} from '@jest/globals'
import {embeddedBackend} from '../lab/scenario/embedded-backend.js'
import {SCENARIO_TIMEOUT_MS} from '../lab/scenario/verify.js'
import {LASTING_FAULTS} from './faults-lasting.js'
import {endure, USERS} from './faults-ordeal.js'
import {PASSING_FAULTS} from './faults-passing.js'

for (const ordeal of [...LASTING_FAULTS, ...PASSING_FAULTS]) {
  const body = async () => {
    const backend = await embeddedBackend()
    const {url, authority, api} = backend.cluster
    const tokens = new Map(Object.entries(USERS).map(([user, role]) => [user, api.access.addUser(user, role)]))
    await endure(ordeal, {backend, url, ca: authority.cert, token: user => tokens.get(user)!}).finally(backend.stop)
  }
  test.concurrent(ordeal.title, body, SCENARIO_TIMEOUT_MS)
}
