import {describe, expect} from '@jest/globals'
import {manifest, PREVIOUS, WANTED} from '../../../fixtures/common.js'
import {helmRelease} from '../../../fixtures/flux.js'
import {attempt, deploy, failBeforeStorage, stall} from '../../../fixtures/helm-controller.js'
import {after, type Move} from '../../../fixtures/story.js'
import type {Manifest} from '../../../lab/manifest.js'
import {testCases} from '../../outcome.js'
import {oci, patch, ran, rolledBack, unverified} from './parts.js'

const REMOTE = {kubeConfig: {secretRef: {name: 'edge'}}}
const NO_WAIT = {disableWait: true}
const NO_JOBS = {upgrade: {disableWaitForJobs: true}}
const VOUCHED = {verdict: 'rolled_out', reason: expect.stringContaining("on the word of Helm's wait")}

const remote = (spec: object, ...moves: Move[]) => after(helmRelease({}, {spec: {...REMOTE, ...spec}}), ...moves)
const upgrade = (spec: object, ...objects: Manifest[]) => [
  oci(),
  remote(spec, ran(PREVIOUS), deploy(WANTED, objects.length > 0 ? objects : undefined))
]
const object = (apiVersion: string, kind: string) => manifest(apiVersion, kind, {})
const [web, job] = [object('apps/v1', 'Deployment'), object('batch/v1', 'Job')]
const beforeFlux28: Move = release => [
  {
    ...release,
    status: {...release.status, history: release.status.history.map((each: any) => ({...each, action: undefined}))}
  }
]
const onlyNewest: Move = (release, at) => patch({status: {history: release.status.history.slice(0, 1)}})(release, at)
const restored = (spec: object, ...moves: Move[]) => [
  oci('1.3.0'),
  remote(spec, ran(WANTED), rolledBack('1.3.0'), stall(), ...moves)
]

describe("Helm's wait, on a cluster that we do not read", () => {
  // prettier-ignore
  testCases([
    ['vouches for a release with no inventory', upgrade({}), VOUCHED],
    ['vouches for the built-in workloads', upgrade({}, web, job, object('apps/v1', 'StatefulSet'), object('apps/v1', 'DaemonSet')), VOUCHED],
    ['does not with disableWait', upgrade({upgrade: NO_WAIT}), unverified(/remote-clusters.*remove `upgrade.disableWait`/)],
    ['does not for a Job with disableWait', upgrade({upgrade: NO_WAIT}, job), unverified(/Job/)],
    ['does not for a Job with disableWaitForJobs', upgrade(NO_JOBS, web, job), unverified(/cover Job apps\/web.*disableWaitForJobs/)],
    ['still does for a Deployment then', upgrade(NO_JOBS, web), VOUCHED],
    ['does not for a Canary', upgrade({}, web, object('flagger.app/v1beta1', 'Canary')), unverified(/cover Canary/)],
    ['does not for a Rollout', upgrade({}, object('argoproj.io/v1alpha1', 'Rollout')), unverified(/cover Rollout/)],
    ['does not for a nested release', upgrade({}, helmRelease({name: 'db'})), unverified(/cover HelmRelease/)],
    ['does not for an App', upgrade({}, object('application.giantswarm.io/v1alpha1', 'App')), unverified(/cover App/)],
    ["an upgrade does not go by the install's settings", upgrade({install: NO_WAIT, rollback: NO_WAIT}), VOUCHED],
    ['an install does', [oci(), remote({install: NO_WAIT}, ran(WANTED))], unverified(/install.disableWait/)],
    ["an install does not go by the upgrade's", [oci(), remote({upgrade: NO_WAIT}, ran(WANTED))], VOUCHED],
    ['a rollback goes by its own', restored({rollback: NO_WAIT}), unverified(/rollback.disableWait/)],
    ['and by no other', restored({install: NO_WAIT, upgrade: NO_WAIT}), VOUCHED],
    ['a rollback that only the history names', restored({rollback: NO_WAIT}, onlyNewest, patch({status: {conditions: remote({}, ran(WANTED)).status.conditions, lastAttemptedRevision: null, failures: null}})), unverified(/rollback.disableWait/)],
    ['before Flux 2.8, a rollback that only the conditions name', restored({rollback: NO_WAIT}, beforeFlux28, onlyNewest, patch({status: {failures: 1}})), unverified(/rollback.disableWait/)],
    ['before Flux 2.8, an install over kept history', [oci(), remote({install: NO_WAIT}, ran(PREVIOUS), deploy(WANTED), beforeFlux28, patch({status: {lastAttemptedReleaseAction: 'install'}}))], unverified(/install.disableWait/)],
    ['before Flux 2.8, an install before an upgrade that did not render', [oci('1.3.0'), remote({install: NO_WAIT}, ran(WANTED), attempt('1.3.0'), failBeforeStorage(), beforeFlux28)], unverified(/install.disableWait/)],
    ['before Flux 2.8, an install', [oci(), remote({install: NO_WAIT}, ran(WANTED), beforeFlux28)], unverified(/install.disableWait/)],
    ['before Flux 2.8, an upgrade', [oci(), remote({install: NO_WAIT}, ran(PREVIOUS), deploy(WANTED), beforeFlux28)], VOUCHED],
    ['before Flux 2.8, a rollback', restored({rollback: NO_WAIT}, beforeFlux28), unverified(/rollback.disableWait/)],
    ['before Flux 2.8, a rollback that the conditions no longer show', [oci(), remote({rollback: NO_WAIT}, ran(WANTED), rolledBack('1.3.0'), beforeFlux28, patch({status: {...remote({}, ran(WANTED)).status, history: undefined}}))], unverified(/rollback.disableWait/)]
  ])
})
