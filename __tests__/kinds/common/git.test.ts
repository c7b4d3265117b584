import {expect, test} from '@jest/globals'
import {commitIn, isRepository, shortRevision} from '../../../src/kinds/common/git.js'
import {COMMIT, short} from '../../fixtures/commits.js'

test.each([
  ['https://git.example.com/acme/shop', true],
  ['https://git.example.com/acme/shop.git/', true],
  ['HTTPS://Git.Example.com/ACME/Shop.GIT', true],
  ['http://www.git.example.com:8080/acme/shop', true],
  ['https://deploy:p@ss@git.example.com/acme/shop', true],
  ['https://deploy:pa/ss@git.example.com/acme/shop.git?token=secret#main', true],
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
  expect(isRepository(url, 'https://git.example.com/acme/shop')).toBe(same)
})

test('an owner whose name is a number is no port', () => {
  expect(isRepository('git@git.example.com:2048/shop', 'https://git.example.com/2048/shop')).toBe(true)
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
