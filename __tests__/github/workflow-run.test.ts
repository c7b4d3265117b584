import {mkdtempSync, rmSync, writeFileSync} from 'node:fs'
import {tmpdir} from 'node:os'
import {join} from 'node:path'
import {afterAll, expect, test} from '@jest/globals'
import {readWorkflowRun} from '../../src/github/workflow-run.js'

const folder = mkdtempSync(join(tmpdir(), 'event-'))
afterAll(() => rmSync(folder, {recursive: true}))

function read(name: string, event: unknown, env: Record<string, string> = {}) {
  const path = join(folder, 'event.json')
  writeFileSync(path, typeof event === 'string' ? event : JSON.stringify(event))
  const base = {GITHUB_REPOSITORY: 'example/shop', GITHUB_SHA: 'env', GITHUB_EVENT_NAME: name, GITHUB_EVENT_PATH: path}
  return readWorkflowRun({...base, ...env})
}

const open = {number: 7, head: {sha: 'head', repo: {full_name: 'example/shop'}}, merge_commit_sha: 'merge'}
const forked = {...open, head: {sha: 'head', repo: {full_name: 'other/shop'}}}
const listed = (id: number) => ({...open, base: {repo: {id}}})
const triggered = (event: string, ...pulls: object[]) => ({
  repository: {id: 1},
  workflow_run: {event, head_sha: 'built', pull_requests: pulls}
})
const seven = {number: 7, headSha: 'head', merged: false}
const merged = {sha: 'merge', pullRequest: {...seven, merged: true}}

test.each<[string, string, object, object]>([
  ['an open pull request', 'pull_request', {pull_request: open}, {sha: 'env', pullRequest: seven, restricted: false}],
  ['a merged one', 'pull_request', {pull_request: {...open, merged: true}}, merged],
  ['a merged target', 'pull_request_target', {pull_request: {...open, merged: true}}, merged],
  ['a fork', 'pull_request', {pull_request: forked}, {restricted: true}],
  ['a fork with the base token', 'pull_request_target', {pull_request: forked}, {restricted: false}],
  ['a release', 'release', {release: {tag_name: 'v1.2.0'}}, {tag: 'v1.2.0', sha: 'env', pullRequest: undefined}],
  ['a tag push', 'push', {ref: 'refs/tags/charts/shop-1.2.0'}, {tag: 'charts/shop-1.2.0'}],
  ['a deleted tag', 'push', {ref: 'refs/tags/v1.2.0', deleted: true}, {tag: ''}],
  ['a branch push', 'push', {ref: 'refs/heads/v1.2.0'}, {tag: ''}],
  ['a dispatch', 'workflow_dispatch', {ref: 'refs/tags/v1.2.0'}, {tag: '', sha: 'env'}],
  ['a run after a push', 'workflow_run', triggered('push', listed(1)), {sha: 'built', pullRequest: undefined}],
  [
    'a run for a pull request',
    'workflow_run',
    triggered('pull_request', listed(2), listed(1)),
    {pullRequest: {...seven, headSha: 'built'}}
  ],
  ["another repository's pull request", 'workflow_run', triggered('pull_request', listed(2)), {pullRequest: undefined}],
  [
    'a merge queue',
    'merge_group',
    {merge_group: {head_ref: 'refs/heads/gh-readonly-queue/main/pr-7-abc123'}},
    {pullRequest: {...seven, headSha: ''}}
  ],
  ['a comment', 'issue_comment', {issue: {number: 7, pull_request: {}}}, {pullRequest: {...seven, headSha: ''}}],
  ['a comment on an issue', 'issue_comment', {issue: {number: 7}}, {pullRequest: undefined}]
])('reads %s', (_title, name, event, expected) => expect(read(name, event)).toMatchObject(expected))

test.each(['', '{', 'null', '[]', '"text"', '{"pull_request":{"number":"x","head":5},"release":{"tag_name":1}}'])(
  'takes the event file %j for an empty event',
  content => expect(read('release', content)).toMatchObject({sha: 'env', tag: '', pullRequest: undefined})
)

test('takes the tag from the ref when the event file is missing', () => {
  const env = {GITHUB_EVENT_PATH: join(folder, 'absent'), GITHUB_REF: 'refs/tags/v1.2.0'}
  expect(read('release', {}, env).tag).toBe('v1.2.0')
})

test("keeps an enterprise server's addresses", () => {
  const host = 'https://git.example.com'
  const run = read('push', {}, {GITHUB_SERVER_URL: `${host}/`, GITHUB_API_URL: `${host}/api/v3/`, GITHUB_RUN_ID: '42'})
  expect(run).toMatchObject({apiUrl: `${host}/api/v3`, runId: 42, url: `${host}/example/shop/actions/runs/42`})
})

test('is empty outside GitHub Actions', () => {
  expect(readWorkflowRun({})).toMatchObject({repository: '', runId: undefined, url: '', sha: '', eventName: ''})
})

test('without an event, the ref still names the pull request', () => {
  expect(read('pull_request', '', {GITHUB_REF: 'refs/pull/7/merge'}).pullRequest).toEqual({...seven, headSha: ''})
})
