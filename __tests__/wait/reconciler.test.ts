import {expect, test} from '@jest/globals'
import {kustomizations} from '../../src/kinds/flux/kustomization/resource.js'
import {Reconciler} from '../../src/wait/reconciler.js'

test('an object is asked once for each occasion', async () => {
  const asked: unknown[] = []
  const cluster: any = {annotate: async ({occasion}: {occasion?: string}) => void asked.push(occasion)}
  const reconciler = new Reconciler(cluster, {now: Date.now} as any, new AbortController().signal, () => {})
  const request = {resource: kustomizations, namespace: 'apps', name: 'web', annotation: 'requestedAt', value: 'now'}
  const again = {...request, occasion: 'ConfigMap apps/settings'}
  reconciler.send([request, request, again, again])
  await new Promise(resolve => setImmediate(resolve))
  expect(asked).toEqual([undefined, again.occasion])
})
