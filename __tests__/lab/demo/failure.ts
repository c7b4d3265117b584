import {PREVIOUS, WANTED} from '../../fixtures/common.js'
import {attempt, fail, rollBack, stall} from '../../fixtures/helm-controller.js'
import {pod} from '../../fixtures/pods.js'
import {fluxUpgrade} from '../../fixtures/upgrade.js'
import type {Demo} from './demo.js'

export const failureDemo: Demo = {
  title: `the pods of ${WANTED} crash, and Flux rolls back to ${PREVIOUS}`,

  script(names) {
    const {story, web, source, before} = fluxUpgrade(names, {
      spec: {upgrade: {remediation: {remediateLastFailure: true}}}
    })
    const crashing = (restarts: number) => pod(web.newSet, {state: 'crash-loop', restarts, suffix: 'x7k2p'})
    return {
      given: before,
      steps: [
        {once: {logged: 'HelmRelease'}, changes: [source()]},
        {changes: [...story.play(attempt(WANTED)), ...web.applied, ...web.surging]},
        {changes: [crashing(1)]},
        {once: {logged: 'CrashLoopBackOff'}, changes: [crashing(4)]}
      ],
      decidingStep: {
        once: {logged: '4 restarts'},
        changes: [...story.play(fail()), {removed: crashing(4)}, ...story.play(rollBack(), stall())]
      },
      verdict: 'rollout_failed'
    }
  }
}
