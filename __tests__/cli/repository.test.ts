import {execFileSync} from 'node:child_process'
import {mkdirSync, realpathSync, rmSync} from 'node:fs'
import {join} from 'node:path'
import {locateRepository} from '../../src/cli/repository.js'
import {scratchFolder} from '../lab/paths.js'

const folder = realpathSync(scratchFolder('checkout'))
const checkout = join(folder, 'shop')
const base = {PATH: process.env.PATH, HOME: folder}
const git = (...args: string[]) => execFileSync('git', args, {cwd: checkout, env: base, stdio: 'ignore'})

beforeAll(() => {
  mkdirSync(join(checkout, 'docs'), {recursive: true})
  git('init')
})
afterAll(() => rmSync(folder, {recursive: true}))

function locate(origin: string, flag = '', env = {}) {
  git('config', 'remote.origin.url', origin)
  return locateRepository(flag, {...base, ...env}, join(checkout, 'docs'))
}

test.each([
  ['https://github.com/example/shop', 'example/shop'],
  ['https://user:word@GitHub.com/example/shop.js.git/', 'example/shop.js'],
  ['git@github.com:example/shop.git', 'example/shop'],
  ['ssh://git@ssh.github.com:443/example/shop.git', 'example/shop'],
  ['git@git.example.com:example/shop.git', ''],
  ['https://git.example.com/github.com/example/shop', ''],
  ['../shop', '']
])('the origin %s is the repository "%s"', (origin, repository) => {
  expect(locate(origin)).toMatchObject({run: {repository}, workspace: checkout})
})

test.each([
  ['https://git.example.com', 'https://git.example.com/api/v3'],
  ['https://example.ghe.com', 'https://api.example.ghe.com']
])("an enterprise's token goes to its own server: %s", (server, apiUrl) => {
  const {run} = locate(`${server}/example/shop`, '', {GITHUB_SERVER_URL: server})
  expect(run).toMatchObject({repository: 'example/shop', apiUrl})
})

test("another repository gets neither the job's commit nor the checkout's charts", () => {
  const origin = 'https://github.com/example/shop'
  const job = {GITHUB_REPOSITORY: 'example/shop', GITHUB_SHA: 'abc'}
  expect(locate(origin, '', job)).toMatchObject({run: {sha: 'abc'}, workspace: checkout})
  expect(locate(origin, 'example/other', job)).toMatchObject({
    run: {repository: 'example/other', sha: ''},
    workspace: ''
  })
})

test('outside a checkout, nothing is searched for charts', () => {
  expect(locateRepository('', base, folder)).toMatchObject({run: {repository: ''}, workspace: ''})
})

test.each(['shop', 'example/..', 'https://github.com/example/shop'])('--repository %s is refused', flag => {
  expect(locateRepository(flag, base, folder).fault).toContain('owner/name')
})
