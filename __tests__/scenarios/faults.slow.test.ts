import {embeddedBackend} from '../lab/scenario/embedded-backend.js'
import {testRun} from '../lab/scenario/verify.js'
import {ORDEALS} from './faults/index.js'
import {endure, USERS} from './faults/ordeal.js'

for (const ordeal of ORDEALS) {
  testRun(ordeal.title, async () => {
    const backend = await embeddedBackend()
    const {url, authority, api} = backend.cluster
    const tokens = new Map(Object.entries(USERS).map(([user, role]) => [user, api.access.addUser(user, role)]))
    await endure(ordeal, {backend, url, ca: authority.cert, token: user => tokens.get(user)!}).finally(backend.stop)
  })
}
