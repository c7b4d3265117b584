import fc from 'fast-check'
import {parsePage} from '../../../src/kube/api/page-parser.js'

const awkward = fc.string({unit: fc.constantFrom('"', '\\', '{', '}', '[', ']', ',', '\n', 'é', '🚀')})
const items = fc.array(fc.dictionary(awkward, fc.oneof(awkward, fc.jsonValue({maxDepth: 2})), {maxKeys: 3}))

async function parse(bytes: Buffer, size: number) {
  async function* chunks() {
    for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size)
  }
  const found: unknown[] = []
  return {...(await parsePage(chunks(), item => found.push(item))), found}
}

test('finds what JSON.parse finds, wherever the chunks end', () =>
  fc.assert(
    fc.asyncProperty(items, awkward, fc.integer({min: 1, max: 40}), fc.nat(2), async (items, token, size, indent) => {
      const metadata = {continue: token, resourceVersion: '7', more: {nested: [{}]}}
      const text = JSON.stringify(indent === 1 ? {metadata, items} : {items, metadata}, null, indent)
      const expected = {found: JSON.parse(text).items, continueToken: token, resourceVersion: '7'}
      expect(await parse(Buffer.from(text), size)).toEqual(expected)
    }),
    {seed: 1, numRuns: 200}
  ))

test('refuses a list that is cut at any byte', async () => {
  const bytes = Buffer.from(JSON.stringify({metadata: {resourceVersion: '7'}, items: [{a: ']}'}, {b: []}]}))
  for (let end = 0; end < bytes.length; end++) await expect(parse(bytes.subarray(0, end), 5)).rejects.toThrow('cut')
})
