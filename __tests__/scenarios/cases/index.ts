import {CURRENT_FLUX, type FluxVersion} from '../../lab/kinds.js'
import type {Scenario} from '../../lab/scenario/scenario.js'
import {APPS, goodAppUpgrade} from './apps.js'
import {failedUpgrade, FLUX_FAILURE} from './flux-failure.js'
import {FLUX_SOURCES} from './flux-sources.js'
import {FLUX_SUCCESS, goodUpgrade} from './flux-success.js'
import {FOLLOWING} from './following.js'
import {PERMISSIONS} from './permissions.js'
import {WORKLOADS} from './workloads.js'

export const QUICK_SCENARIOS = [goodUpgrade, failedUpgrade, goodAppUpgrade]

/** A scenario that is added here runs on both back ends. */
export const OTHER_SCENARIOS = [
  ...FLUX_SUCCESS,
  ...FLUX_FAILURE,
  ...FLUX_SOURCES,
  ...WORKLOADS,
  ...APPS,
  ...FOLLOWING,
  ...PERMISSIONS
]

export const SCENARIOS = [...QUICK_SCENARIOS, ...OTHER_SCENARIOS]

export function scenariosByFlux(): Map<FluxVersion, Scenario[]> {
  const groups = new Map<FluxVersion, Scenario[]>()
  for (const scenario of SCENARIOS) {
    const flux = scenario.flux ?? CURRENT_FLUX
    groups.set(flux, [...(groups.get(flux) ?? []), scenario])
  }
  return groups
}
