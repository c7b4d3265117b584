import {afterAll, beforeAll, test} from '@jest/globals'
import {describeWithTools} from '../lab/describe-with-tools.js'
import {ALL_CUSTOM_KINDS, ARGO_CD_KINDS} from '../lab/kinds.js'
import {CONTROL_PLANE_TOOLS, START_TIMEOUT_MS, startControlPlane} from '../lab/real/control-plane.js'
import {RealBackend} from '../lab/scenario/real-backend.js'
import {SCENARIO_TIMEOUT_MS, verify} from '../lab/scenario/verify.js'
import {ARGO_CD_SCENARIOS, withArgoCdAlone} from './gitops-argo-cd.js'
import {REVISION_SCENARIOS} from './gitops-revision.js'

const CLUSTERS = [
  {title: 'with Flux and Argo CD', crds: ALL_CUSTOM_KINDS, scenarios: [...ARGO_CD_SCENARIOS, ...REVISION_SCENARIOS]},
  {title: 'with Argo CD alone', crds: ARGO_CD_KINDS, scenarios: [withArgoCdAlone]}
]

for (const {title, crds, scenarios} of CLUSTERS) {
  describeWithTools(CONTROL_PLANE_TOOLS, `a real API server ${title}`, () => {
    let backend: RealBackend
    beforeAll(async () => {
      backend = new RealBackend(await startControlPlane({crds}))
    }, START_TIMEOUT_MS)
    afterAll(() => backend?.stop())

    for (const scenario of scenarios) {
      test.concurrent(scenario.title, async () => void (await verify(scenario, backend)), SCENARIO_TIMEOUT_MS)
    }
  })
}
