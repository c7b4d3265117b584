// What the tests of the loop start from.
import {manifest, WANTED} from '../fixtures/common.js'
import {deploy} from '../fixtures/helm-controller.js'
import {after} from '../fixtures/story.js'
import {fluxUpgrade} from '../fixtures/upgrade.js'
import {json} from '../lab/embedded/replies.js'
import type {ServedKind} from '../lab/kinds.js'
import {hastyUpgrade} from '../scenarios/cases/races.js'
import type {Trip, Weather} from './network.js'
import {NAMES, Rig} from './rig.js'

export const LOST: Trip = {upMs: Infinity}
export const STUCK: Trip = {lagMs: () => 3_600_000}
export const status = (code: number): Trip => ({instead: json({message: 'trouble'}, code)})

/** For requests of that verb and resource, so many times. */
export function on(verb: string, plural: string, trip: Trip, times = Infinity): Weather {
  return call => call.verb === verb && call.plural === plural && times-- > 0 && trip
}

/** Healthy at 1.1.0. `rest` are the writes up to a finished rollout. */
export function waiting(crds?: readonly ServedKind[]) {
  const upgrade = hastyUpgrade(NAMES)
  return {...upgrade, rig: new Rig(upgrade.before, {crds}), rest: [...upgrade.claim, ...upgrade.web.done]}
}

export function done(crds?: readonly ServedKind[]) {
  const situation = waiting(crds)
  situation.rig.apply(situation.rest)
  return situation
}

/** A finished HelmRelease whose Deployment is halfway through, on a workload cluster. */
export function elsewhere() {
  const {release, source, web} = fluxUpgrade(NAMES, {spec: {kubeConfig: {secretRef: {name: 'far'}}}})
  const rig = new Rig([source(), after(release, deploy(WANTED))])
  const issueToken = () => {
    const token = rig.far.api.access.addUser('controller')
    rig.apply([manifest('v1', 'Secret', {name: 'far'}, {data: {value: btoa(token)}})])
    return token
  }
  rig.apply([...web.before, ...web.applied, ...web.surging], rig.far.api)
  return {rig, web, token: issueToken(), issueToken, inputs: {'remote-clusters': 'true'}}
}
