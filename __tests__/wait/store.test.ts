import {describe, expect, test} from '@jest/globals'
import {ClusterError} from '../../src/kube/cluster.js'
import {planScopes} from '../../src/wait/plan.js'
import {covers, listOptionsOf, type Read} from '../../src/wait/scope.js'
import {Cache} from '../../src/wait/cache.js'
import {Store} from '../../src/wait/store.js'
import {DEPLOYMENTS, WIDGETS} from '../kube/api/fixtures.js'
import {thrownBy} from '../kube/connecting.js'

const read = (more: Partial<Read> = {}): Read => ({via: [], resource: DEPLOYMENTS, ...more})
const many = (length: number, more: (id: string) => Partial<Read>) =>
  Array.from({length}, (_, id) => read(more(`${id}`)))
const app = (value: string) => ({label: {key: 'app', value}})
const object = (namespace: string, name: string, value = name) => ({metadata: {namespace, name, labels: {app: value}}})

describe('the planner', () => {
  test.each<[string, Read[], string[]]>([
    ['shares a watch among label values', many(2, app), ['* app in (0,1)']],
    ['keeps a selector short', many(51, app), ['* app']],
    ['sends no value that would spoil the selector', [read(app('a')), read(app('x'.repeat(64)))], ['* app']],
    ['reads a few objects by name', many(2, name => ({namespace: 'a', name})), ['a 0', 'a 1']],
    ['reads the namespace for more', many(4, name => ({namespace: 'a', name})), ['a']],
    ['keeps a few namespaces apart', many(2, namespace => ({namespace})), ['0', '1']],
    ['reads many namespaces as one', many(9, namespace => ({namespace})), ['*']],
    ['adds nothing that a wider scope holds', [read({namespace: 'a', name: 'b'}), read()], ['*']]
  ])('%s', (_name, reads, expected) => {
    const scopes = planScopes(reads, [], true)
    const words = scopes.map(listOptionsOf).map(each => [each.namespace ?? '*', each.name, each.labelSelector])
    expect(words.map(parts => parts.filter(Boolean).join(' '))).toEqual(expected)
    expect(reads.filter(each => !scopes.some(scope => covers(scope, each)))).toEqual([])
  })

  test('never leaves the namespaces that it was given', () => {
    const reads = many(9, namespace => ({namespace}))
    expect(planScopes(reads, [], false)).toEqual(reads)
  })
})

describe('the store', () => {
  test.each<[string, (id: string) => Partial<Read>]>([
    ['label values', app],
    ['names', name => ({namespace: 'a', name})],
    ['namespaces', namespace => ({namespace})]
  ])('%s that trickle in do not pile up caches', (_name, more) => {
    const store = new Store(true)
    for (const each of many(100, more)) if (!store.find(each, false)) store.provideFor([each])
    expect(store.caches().length).toBeLessThan(10)
  })

  test('keeps kinds, field selectors and clusters apart', () => {
    const store = new Store(true)
    store.provideFor([read()])
    expect(store.find(read({resource: WIDGETS}), false)).toBeUndefined()
    expect(store.find(read({resource: {...DEPLOYMENTS, fieldSelector: 'a=b'}}), false)).toBeUndefined()
    expect(store.find(read({via: [{namespace: 'a', name: 'b', keys: [], context: ''}]}), false)).toBeUndefined()
  })

  test('asks in the namespace for what is forbidden across all', () => {
    const store = new Store(true)
    store.provideFor([read()])[0].fail(new ClusterError('forbidden', 'no'))
    const reads = many(9, namespace => ({namespace}))
    expect(store.find(reads[0], false)).toBeUndefined()
    expect(store.provideFor(reads).map(({scope}) => scope)).toEqual(reads)
  })

  test('what one search found answers no other read', () => {
    const store = new Store(true)
    const cache = store.add(new Cache({via: [], resource: DEPLOYMENTS}, true))
    expect(store.find(read(), true)).toBe(cache)
    expect(store.find(read(), false)).toBeUndefined()
    expect(store.find(read(app('a')), true)).toBeUndefined()
    expect(store.find(read({namespace: 'a'}), true)).toBeUndefined()
  })
})

describe('a cache', () => {
  const empty = () => new Cache({via: [], resource: DEPLOYMENTS})
  const stocked = () => {
    const cache = empty()
    cache.replace([object('a', 'x'), object('a', 'y'), object('b', 'x')])
    return cache
  }
  const keys = (cache: Cache, more: Partial<Read>) =>
    cache.select(read(more)).map(({metadata}) => `${metadata.namespace}/${metadata.name}`)

  test.each<[Partial<Read>, string[]]>([
    [{}, ['a/x', 'a/y', 'b/x']],
    [{namespace: 'a'}, ['a/x', 'a/y']],
    [{name: 'x'}, ['a/x', 'b/x']],
    [{namespace: 'b', name: 'x'}, ['b/x']],
    [{namespace: 'b', ...app('x')}, ['b/x']],
    [{namespace: 'b', name: 'x', ...app('y')}, []]
  ])('selects %j', (query, expected) => expect(keys(stocked(), query)).toEqual(expected))

  test('its indexes follow changes', () => {
    const cache = stocked()
    expect(keys(cache, app('x'))).toEqual(['a/x', 'b/x'])
    cache.put(object('a', 'y', 'x'))
    expect(keys(cache, app('x'))).toEqual(['a/x', 'a/y', 'b/x'])
    cache.remove(object('a', 'x'))
    expect(keys(cache, app('x'))).toEqual(['a/y', 'b/x'])
  })

  test('is never empty for want of an answer, and keeps its objects through an outage alone', () => {
    const failed = (cache: Cache, failure: ClusterError['failure']) => {
      cache.fail(new ClusterError(failure, 'no'))
      return () => keys(cache, {})
    }
    expect(thrownBy(() => keys(empty(), {}))).toMatchObject({why: 'loading'})
    expect(thrownBy(failed(empty(), 'unreachable'))).toMatchObject({why: 'unreachable'})
    expect(failed(stocked(), 'unreachable')()).toHaveLength(3)
    expect(thrownBy(failed(stocked(), 'forbidden'))).toMatchObject({why: 'forbidden'})
    const far = new Cache({via: [{namespace: 'a', name: 'b', keys: [], context: ''}], resource: DEPLOYMENTS})
    expect(thrownBy(failed(far, 'refused'))).toMatchObject({why: 'refused'})
    expect(thrownBy(failed(stocked(), 'unauthorized'))).toMatchObject({verdict: 'auth_required'})
  })
})
