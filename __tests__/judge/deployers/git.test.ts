import {expect, test} from '@jest/globals'
import {commitIn, isThisRepository, shortRevision} from '../../../src/judge/deployers/git.js'
import {COMMIT, short} from '../../fixtures/commits.js'
import {FakeCluster} from '../fake-view.js'

test.each([
  ['https://git.example.com/acme/shop', true],
  ['https://git.example.com/acme/shop.git/', true],
  ['HTTPS://Git.Example.com/ACME/Shop.GIT', true],
  ['http://www.git.example.com:8080/acme/shop', true],
  ['https://deploy:p@ss@git.example.com/acme/shop', true],
  ['ssh://git@git.example.com/acme/shop.git', true],
  ['ssh://git@ssh.git.example.com:443/acme/shop', true],
  ['ssh://git@git.example.com:acme/shop', true],
  ['git@git.example.com:acme/shop.git', true],
  ['git@git.example.com:/acme/shop', true],
  ['https://git.example.com/acme/shop-config', false],
  ['https://git.example.com/fork/acme/shop', false],
  ['https://git.example.org/acme/shop', false],
  ['https://git.example.com@git.example.org/acme/shop', false],
  ['', false]
])('%s is the repository: %s', (url, same) => {
  const goal = {repositoryUrl: 'https://git.example.com/acme/shop'}
  expect(new FakeCluster().pass(context => isThisRepository(url, context), goal).result).toBe(same)
})

test('an owner whose name is a number is no port', () => {
  const goal = {repositoryUrl: 'https://git.example.com/2048/shop'}
  expect(
    new FakeCluster().pass(context => isThisRepository('git@git.example.com:2048/shop', context), goal).result
  ).toBe(true)
})

test.each([
  [COMMIT, COMMIT, short(COMMIT)],
  [`main@sha1:${COMMIT}`, COMMIT, short(COMMIT)],
  [`refs/heads/team/a@sha1:${COMMIT}`, COMMIT, short(COMMIT)],
  [`sha1:${COMMIT}`, COMMIT, short(COMMIT)],
  [`main/${COMMIT}`, COMMIT, short(COMMIT)],
  ['main', '', 'main'],
  [`1.2.0@sha256:${'a'.repeat(64)}`, '', '1.2.0'],
  [`sha256:${'a'.repeat(64)}`, '', `sha256:${'a'.repeat(12)}`]
])('reads the revision %s', (revision, commit, shown) => {
  expect([commitIn(revision), shortRevision(revision)]).toEqual([commit, shown])
})
