import {PREVIOUS, WANTED} from '../../fixtures/common.js'
import {attempt, succeed} from '../../fixtures/helm-controller.js'
import {pod} from '../../fixtures/pods.js'
import {fluxUpgrade} from '../../fixtures/upgrade.js'
import {statefulSet} from '../../fixtures/workloads.js'
import {FluxRelease} from '../real/flux-release.js'
import {startHelmLab} from '../real/helm-lab.js'
import {perform} from '../scenario/play.js'
import {DEMO_NAMES, type Demo} from './demo.js'

export const upgradeDemo: Demo = {
  title: `Flux upgrades the chart web from ${PREVIOUS} to ${WANTED}`,

  script(names) {
    const {release: of, story, web, source, before} = fluxUpgrade(names, {spec: {upgrade: {disableWait: true}}})
    const store = {of, name: `${names.name}-store`}
    const storeAt = (updated: number) => statefulSet({...store, generation: 2, updated})
    return {
      given: [...before, statefulSet({...store, version: PREVIOUS})],
      steps: [
        {once: {logged: 'HelmRelease'}, changes: [source()]},
        {changes: [...story.play(attempt(WANTED)), ...web.applied, storeAt(0), ...story.play(succeed())]},
        {changes: [...web.surging, pod(web.newSet, {state: 'image-pull'})]},
        {changes: [pod(web.newSet), web.next({total: 3}), storeAt(1)]},
        {changes: web.done}
      ],
      decidingStep: {changes: [storeAt(2)]},
      verdict: 'rolled_out'
    }
  },

  async withRealHelm(staging) {
    const lab = await startHelmLab({startupMs: staging.paceMs})
    try {
      const release = await FluxRelease.create(lab.backend, DEMO_NAMES)
      await release.deploy(PREVIOUS)
      const kubeconfig = await lab.backend.kubeconfig()
      return await perform({...staging, chart: DEMO_NAMES.name, kubeconfig}, async ({run}) => {
        await run.untilLogged('HelmRelease')
        await release.deploy(WANTED)
      })
    } finally {
      await lab.stop()
    }
  }
}
