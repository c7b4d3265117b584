import {afterAll, beforeAll} from '@jest/globals'
import {describeWithTools} from '../lab/describe-with-tools.js'
import {ARGO_CD_TOOLS} from '../lab/real/argo-cd.js'
import {startArgoLab, type ArgoLab} from '../lab/real/argo-lab.js'
import {CONTROL_PLANE_TOOLS, START_TIMEOUT_MS} from '../lab/real/control-plane.js'
import {REGISTRY_TOOLS} from '../lab/registry.js'
import {testCharts} from './argo-cd/charts.js'
import {testFailures} from './argo-cd/failures.js'
import {testSources} from './argo-cd/sources.js'
import {testsOn} from './argo-cd/stage.js'

const TOOLS = [...new Set([...CONTROL_PLANE_TOOLS, ...ARGO_CD_TOOLS, ...REGISTRY_TOOLS])]

describeWithTools(TOOLS, 'with real Argo CD and the real workload controllers', () => {
  let lab: ArgoLab
  beforeAll(async () => {
    lab = await startArgoLab()
  }, START_TIMEOUT_MS)
  afterAll(() => lab?.stop())

  const test = testsOn(() => lab)
  testCharts(test)
  testFailures(test)
  testSources(test)
})
