// Deployments that do not follow the version, and what `strict` and `follow-timeout` make of them.
import {expect} from '@jest/globals'
import {PREVIOUS} from '../../fixtures/common.js'
import {fluxUpgrade} from '../../fixtures/upgrade.js'
import type {Change, Names, Scenario} from '../../lab/scenario/scenario.js'
import {deploymentIs, expectWarning, NO_FOLLOW, saying} from './parts.js'

function besideOneRolledOut(names: Names, options: Parameters<typeof fluxUpgrade>[1]): Change[] {
  const {before, complete} = fluxUpgrade(names)
  return [...before, ...complete(), ...fluxUpgrade({name: names.name, namespace: names.otherNamespace}, options).before]
}

function runningNewer(names: Names, version: string): Change[] {
  const {before, complete} = fluxUpgrade(names)
  return [...before, ...complete(version)]
}

const DOUBTS: [what: string, given: (names: Names) => Change[], warning: RegExp][] = [
  ['a second release is pinned', names => besideOneRolledOut(names, {ref: {tag: PREVIOUS}}), /pinned/],
  ['a second release is suspended', names => besideOneRolledOut(names, {spec: {suspend: true}}), /suspended/],
  ['a newer version runs', names => runningNewer(names, '1.3.0'), /1\.3\.0/]
]

export const FOLLOWING: Scenario[] = [
  ...DOUBTS.flatMap(([what, given, warning]): Scenario[] => [
    {
      title: `passes with a warning when ${what}`,
      script: names => ({given: given(names), verdict: 'rolled_out', check: result => expectWarning(result, warning)})
    },
    {
      title: `strict refuses when ${what}`,
      script: names => ({
        given: given(names),
        inputs: {strict: 'true', ...NO_FOLLOW},
        verdict: 'not_applicable',
        check: ({document}) => expect(document.reason).toMatch(warning)
      })
    }
  ]),
  {
    title: 'does not count the next major version',
    script: names => ({
      given: runningNewer(names, '2.0.0'),
      inputs: NO_FOLLOW,
      verdict: 'not_applicable',
      check: deploymentIs({state: 'not_following', message: saying('2.0.0')})
    })
  },
  {
    title: 'names follow-timeout when nothing appears within it',
    script: () => ({
      given: [],
      inputs: {'follow-timeout': '2s'},
      verdict: 'not_applicable',
      check({document}) {
        expect(document.deployments).toEqual([])
        expect(document.reason).toContain('follow-timeout')
      }
    })
  },
  {
    title: 'does not pass when one of two named charts is misspelt, and offers the near name',
    script(names) {
      const {before, complete} = fluxUpgrade(names)
      return {
        given: [...before, ...complete()],
        inputs: {charts: `${names.name}, ${names.name}s`, namespaces: names.namespace, ...NO_FOLLOW},
        verdict: 'not_applicable',
        check: ({document}) => expect(document.reason).toMatch(new RegExp(`${names.name}s.*${names.name}\\b`))
      }
    }
  }
]
