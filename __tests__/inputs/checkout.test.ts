import {mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync} from 'node:fs'
import {tmpdir} from 'node:os'
import {dirname, join} from 'node:path'
import {chartsIn} from '../../src/inputs/checkout.js'
import {parse} from './given.js'

let workspace: string
beforeEach(() => void (workspace = mkdtempSync(join(tmpdir(), 'checkout-'))))
afterEach(() => rmSync(workspace, {recursive: true}))

function charts(manifests: Record<string, string>) {
  for (const [directory, manifest] of Object.entries(manifests)) {
    const path = join(workspace, directory, 'Chart.yaml')
    mkdirSync(dirname(path), {recursive: true})
    writeFileSync(path, manifest)
  }
}

test('finds released charts only', () => {
  charts({
    'helm/frontend': '\uFEFFname: "web" # the shop\r\nversion: {{ .Version }}\r\n',
    'helm/api': 'maintainers:\n  - name: team\nname: [[ .Name ]]\n',
    'helm/api/charts/redis': 'name: redis',
    'helm/common': 'name: common\ntype: library',
    'pkg/testdata/chart': 'name: fixture',
    '__tests__/chart': 'name: fixture',
    'node_modules/x': 'name: dependency',
    '.cache/x': 'name: hidden',
    '1/2/3/4/5/6/7': 'name: deep'
  })
  symlinkSync(workspace, join(workspace, 'loop'))
  expect(parse({}, {workspace}).goal).toMatchObject({charts: ['api', 'web'], chartsNamed: false})
})

test('a chart at the top is the only one', () => {
  charts({'.': 'name: web', 'charts/redis': 'name: redis'})
  expect(chartsIn(workspace)).toEqual(['web'])
})

test("the tag's chart comes before the checkout's", () => {
  charts({a: 'name: a', b: 'name: b'})
  expect(parse({version: 'b-1.0.0'}, {workspace}).goal.charts).toEqual(['b'])
})

test("without a checkout it is the repository's name", () => {
  expect(parse({}, {workspace: join(workspace, 'absent')}).goal.charts).toEqual(['shop'])
})

test('a checkout too large to search gives no partial answer', () => {
  charts({a: 'name: a', 'b/c': 'name: c', 'b/d': 'name: d'})
  expect(() => chartsIn(workspace, 4)).toThrow('too large to search')
})
