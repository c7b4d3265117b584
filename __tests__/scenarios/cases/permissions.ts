// What the action reads and writes, and what it does where it may not.
import {expect} from '@jest/globals'
import {PREVIOUS, WANTED} from '../../fixtures/common.js'
import {attempt, deploy, succeed} from '../../fixtures/helm-controller.js'
import {fluxUpgrade} from '../../fixtures/upgrade.js'
import {ALL_CUSTOM_KINDS, BUILT_IN_KINDS} from '../../lab/kinds.js'
import type {Manifest} from '../../lab/manifest.js'
import {RECONCILE_ANNOTATION, type Backend, type Scenario} from '../../lab/scenario/scenario.js'
import {templateUpgrade} from './flux-sources.js'
import {expectWarning, SHORT_TIMEOUT} from './parts.js'

const READ = ['list', 'watch']

function readAllBut(...forbidden: string[]) {
  const all = [...BUILT_IN_KINDS, ...ALL_CUSTOM_KINDS].map(({plural, group}) => (group ? `${plural}.${group}` : plural))
  return [{verbs: READ, resources: all.filter(name => !['secrets', ...forbidden].includes(name))}]
}

async function expectUntouched(backend: Backend, ...objects: Manifest[]): Promise<void> {
  for (const object of objects) {
    const {metadata} = (await backend.read(object))!
    expect(metadata.annotations?.[RECONCILE_ANNOTATION]).toBeUndefined()
  }
}

export const PERMISSIONS: Scenario[] = [
  {
    title: 'needs only a namespaced Role when given namespaces',
    script(names) {
      const {before, complete} = fluxUpgrade(names)
      return {
        given: before,
        role: [{verbs: READ, namespaces: [names.namespace]}],
        inputs: {namespaces: names.namespace},
        decidingStep: {once: {logged: 'progressing'}, changes: complete()},
        verdict: 'rolled_out',
        check({document}) {
          expect(document.deployments).toMatchObject([{workloads: [{kind: 'Deployment', ready: true}]}])
          expect(document.warnings).toEqual([])
        }
      }
    }
  },
  {
    title: 'names the namespaces input when cluster-wide lists are forbidden',
    script: names => ({
      given: fluxUpgrade(names).before,
      role: [{verbs: READ, namespaces: [names.namespace]}],
      verdict: 'usage',
      check: ({document}) => expect(document.reason).toMatch(/list.*helmreleases.*\bnamespaces\b/s)
    })
  },
  {
    title: 'never passes when it may not read Deployments',
    script(names) {
      const {before, complete} = fluxUpgrade(names)
      return {
        given: [...before, ...complete()],
        role: readAllBut('deployments.apps'),
        verdict: 'usage',
        check: ({document}) => expect(document.reason).toMatch(/list.*deployments/)
      }
    }
  },
  {
    title: 'is unverified, naming the permission, when it may not read the Apps that the chart may hold',
    script(names) {
      const {before, complete} = fluxUpgrade(names)
      return {
        given: [...before, ...complete()],
        role: readAllBut('apps.application.giantswarm.io'),
        verdict: 'unverified',
        check: ({document}) => expect(document.reason).toContain('cannot list apps.application.giantswarm.io')
      }
    }
  },
  {
    title: 'reconcile asks the source first, and then the release',
    script(names) {
      const {release, story, web, source, before} = fluxUpgrade(names)
      return {
        given: before,
        inputs: {reconcile: 'true'},
        steps: [{once: {reconciled: source()}, changes: [source()]}],
        decidingStep: {
          once: {reconciled: release},
          changes: [...web.applied, ...web.done, ...story.play(deploy(WANTED))]
        },
        verdict: 'rolled_out'
      }
    }
  },
  {
    title: 'reconcile leaves the release alone while its HelmRepository is behind',
    script(names) {
      const {repository, story, before} = templateUpgrade(names)
      return {
        given: before,
        inputs: {reconcile: 'true', ...SHORT_TIMEOUT},
        verdict: 'timeout',
        async check(_result, backend) {
          expect((await backend.read(repository))?.metadata.annotations).toHaveProperty([RECONCILE_ANNOTATION])
          await expectUntouched(backend, story.current)
        }
      }
    }
  },
  {
    title: 'reconcile never disturbs a release that is acting',
    script(names) {
      const {release, story, source, before} = fluxUpgrade(names)
      return {
        given: [...before, source(), ...story.play(attempt(WANTED))],
        inputs: {reconcile: 'true', ...SHORT_TIMEOUT},
        verdict: 'timeout',
        check: (_result, backend) => expectUntouched(backend, release, source())
      }
    }
  },
  {
    title: 'a forbidden reconcile request is a warning, and the wait goes on',
    script(names) {
      const {story, web, source, before} = fluxUpgrade(names)
      return {
        given: before,
        role: readAllBut(),
        inputs: {reconcile: 'true'},
        steps: [{once: {logged: /::warning.*patch/}, changes: [source(), ...story.play(attempt(WANTED))]}],
        decidingStep: {changes: [...web.applied, ...web.done, ...story.play(succeed())]},
        verdict: 'rolled_out',
        check: result => expectWarning(result, /patch.*ocirepositories/)
      }
    }
  },
  {
    title: 'writes nothing without reconcile',
    script(names) {
      const {release, source, before} = fluxUpgrade(names)
      return {
        given: before,
        inputs: SHORT_TIMEOUT,
        verdict: 'timeout',
        check: (_result, backend) => expectUntouched(backend, release, source(PREVIOUS))
      }
    }
  }
]
