import {
  bareVersion,
  compareVersions,
  isPrerelease,
  isVersion,
  majorOf,
  parseTag,
  sameVersion
} from '../../src/versions/version.js'

test.each([
  ['v1.2.3', '1.2.3'],
  ['1.2.3+abc.1', '1.2.3'],
  ['v1.2.3-rc.1_abc', '1.2.3-rc.1'],
  ['2026.01.05', '2026.01.05'],
  ['vault_1', 'vault_1'],
  ['v1.2', 'v1.2'],
  ['', '']
])('the bare version of "%s" is "%s"', (text, bare) => expect(bareVersion(text)).toBe(bare))

test.each(['1.2.3', 'v1.2.3', '2026.01.05', '1.2.3-rc.1+a', '1.2.3_a'])('%s is a version', text =>
  expect(isVersion(text)).toBe(true)
)

test.each(['', '1.2', '1.2.3.4', 'V1.2.3', '1.2.x', '1.2.3-', '1.2.3beta', ' 1.2.3', '1.2.3\n', 'latest'])(
  '%j is no version',
  text => expect(isVersion(text)).toBe(false)
)

test.each([
  ['v1.2.3', '1.2.3+abc', true],
  ['1.2.3_a', '1.2.3+b', true],
  ['1.2.3', '1.2.3-rc.1', false],
  ['1.2.3', '1.2.30', false],
  ['', '', false],
  ['1.2.3', '', false]
])('"%s" is the same as "%s": %s', (a, b, same) => expect(sameVersion(a, b)).toBe(same))

test.each([
  ['1.9.0', '1.10.0', -1],
  ['1.2.3', '1.2.3-rc.1', 1],
  ['1.2.3-rc.2', '1.2.3-rc.10', -1],
  ['v1.2.3_a', '1.2.3+b', 0],
  ['2026.01.09', '2026.01.10', -1],
  ['latest', '1.2.3', undefined],
  ['1.2.3', '1.2', undefined]
])('comparing %s with %s gives %s', (a, b, order) => expect(compareVersions(a, b)).toBe(order))

test('a dash in build metadata or in other text makes no prerelease', () => {
  expect(['1.2.3-0', '1.2.3+a-b', '1.2.3_a-b', 'my-tag'].map(isPrerelease)).toEqual([true, false, false, false])
})

test('only a version has a major part', () => {
  expect(['v0.2.3', '2026.01.05', 'main'].map(majorOf)).toEqual([0, 2026, undefined])
})

test.each([
  ['1.2.3', '', '1.2.3'],
  ['refs/tags/v1.2.3+build.5', '', '1.2.3+build.5'],
  ['1.2.3-fix-2.0.0', '', '1.2.3-fix-2.0.0'],
  ['web-1.2.3', 'web', '1.2.3'],
  ['refs/tags/web-v1.2.3-rc.1', 'web', '1.2.3-rc.1'],
  ['s3-proxy-2-1.2.3-4.5.6', 's3-proxy-2', '1.2.3-4.5.6'],
  ['vault-v2-v1.2.3', 'vault-v2', '1.2.3'],
  ['web@1.2.3', 'web', '1.2.3'],
  ['charts/web/v1.2.3', 'web', '1.2.3'],
  ['charts/web-1.2.3', 'web', '1.2.3']
])('the tag %s names chart "%s" at %s', (tag, chart, version) => expect(parseTag(tag)).toEqual({chart, version}))

test.each(['', 'main', 'v1.2', 'web-1.2', 'web1.2.3', '-1.2.3', '1.2.3.4', 'v1.2.3/notes'])(
  'the tag "%s" names no version',
  tag => expect(parseTag(tag)).toBeUndefined()
)
