import {afterAll, beforeAll} from '@jest/globals'
import {describeWithTools} from '../lab/describe-with-tools.js'
import {CONTROL_PLANE_TOOLS, START_TIMEOUT_MS} from '../lab/real/control-plane.js'
import {startHelmLab, type HelmLab} from '../lab/real/helm-lab.js'
import {testDiagnoses} from './helm/diagnoses.js'
import {testUpgrades} from './helm/upgrades.js'

describeWithTools(CONTROL_PLANE_TOOLS, 'with real Helm and the real workload controllers', () => {
  let lab: HelmLab
  beforeAll(async () => {
    lab = await startHelmLab()
  }, START_TIMEOUT_MS)
  afterAll(() => lab?.stop())

  testUpgrades(() => lab)
  testDiagnoses(() => lab)
})
