import {expect, test} from '@jest/globals'
import {KINDS} from '../../src/kinds/index.js'
import {descendantsOf} from '../../src/model/tree.js'
import {Evaluator} from '../../src/wait/evaluator.js'
import type {Scope} from '../../src/wait/scope.js'
import {CHART, manifest, WANTED} from '../fixtures/common.js'
import {nestedApp} from '../fixtures/nested.js'
import {pod, warning} from '../fixtures/pods.js'
import {fluxUpgrade} from '../fixtures/upgrade.js'
import {deployment, replicaSet} from '../fixtures/workloads.js'
import type {Manifest} from '../lab/manifest.js'
import {goal} from './fake-view.js'
import {upgrade} from './waiting.js'

const times = (count: number, make: (name: string) => Manifest[]) =>
  Array.from({length: count}, (_, index) => make(`part-${index}`)).flat()

/** Unready, with an event, and with the label that all of a chart's selectors tend to share. */
function troubled(of: Manifest, name: string): Manifest[] {
  const labels = {'a-shared': 'label', app: null}
  const patch = {spec: {selector: {matchLabels: labels}, template: {metadata: {labels}}}}
  const server = deployment({of, name, version: WANTED, available: 0}, patch)
  const unready = pod(replicaSet(server), {state: 'unready'})
  return [server, replicaSet(server), unready, warning(unready, 'Unhealthy', `probe of ${name} failed`)]
}

function isWatched({kind, metadata}: Manifest, {resource, namespace, name, label}: Scope): boolean {
  const value = label && metadata.labels?.[label.key]
  const labelled = !label || (value !== undefined && (label.values?.includes(value) ?? true))
  const placed = (!namespace || metadata.namespace === namespace) && (!name || metadata.name === name)
  return kind === resource.kind && labelled && placed
}

/** How often one pass looks at an object, on the real store with its indexes still to be built. */
function looksOfOnePass(objects: Manifest[]): {looks: number; problems: number} {
  let looks = 0
  const counted = ({metadata, ...rest}: Manifest) => ({
    ...rest,
    get metadata() {
      looks++
      return metadata
    }
  })
  const clock = {now: Date.now} as ConstructorParameters<typeof Evaluator>[2]
  const evaluator = new Evaluator(goal({charts: [CHART]}), KINDS, clock, () => false)
  const store = evaluator.newStore()
  for (;;) {
    for (const cache of store.caches()) cache.replace(objects.filter(each => isWatched(each, cache.scope)).map(counted))
    looks = 0
    const {judgement, readSet} = evaluator.evaluate(store, false)
    const problems = judgement.deployments.flatMap(descendantsOf).flatMap(each => each.problems).length
    if (store.provideFor(readSet.unanswered).length === 0) return {looks, problems}
  }
}

const {given, release} = upgrade('is done')
const bystander = (name: string) => manifest('argoproj.io/v1alpha1', 'Rollout', {name}, {spec: {}})

test.each<[string, (count: number) => Manifest[]]>([
  ['workloads of one release', count => [...given, ...times(count, name => troubled(release, name))]],
  [
    'Apps of one meta chart',
    count => [
      ...given,
      ...times(count, name => {
        const {app, deployed} = nestedApp(release, {name})
        return [...deployed, ...troubled(app, name), bystander(name)]
      })
    ]
  ],
  [
    'releases of one name',
    count =>
      times(count, namespace => {
        const each = fluxUpgrade({namespace})
        return [...each.before, ...each.complete(), ...troubled(each.release, 'server')]
      })
  ]
])('the work of a pass grows no faster than the %s', (_title, make) => {
  const [few, many] = [20, 80].map(count => looksOfOnePass(make(count)))
  expect([few.problems, many.problems]).toEqual([20, 80])
  expect(many.looks / few.looks).toBeLessThan(4.2)
})
