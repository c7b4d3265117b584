// What a release declared in action.yml and rbac/ stays. Adding to it is fine.
import {expect, test} from '@jest/globals'
import {readdirSync} from 'node:fs'
import {join} from 'node:path'
import {REPOSITORY_ROOT} from '../lab/paths.js'
import {readYaml, RELEASED, type Action, type Role} from './released.js'

const released = readYaml<Action>(RELEASED, 'action.yml')
const today = readYaml<Action>(REPOSITORY_ROOT, 'action.yml')

test.each(Object.entries(released.inputs))('the input %s stays, with its default', (name, input) => {
  expect(Object.keys(today.inputs)).toContain(name)
  expect(today.inputs[name].default).toBe(input.default)
})

test('no input has become required', () => {
  const required = ({inputs}: Action) => Object.keys(inputs).filter(name => inputs[name].required)
  expect(required(released)).toEqual(expect.arrayContaining(required(today)))
})

test.each(Object.keys(released.outputs))('the output %s stays', name => {
  expect(Object.keys(today.outputs)).toContain(name)
})

test.each(readdirSync(join(RELEASED, 'rbac')))('rbac/%s keeps the kind and name that bindings refer to', file => {
  const {kind, metadata} = readYaml<Role>(RELEASED, 'rbac', file)
  expect(readYaml<Role>(REPOSITORY_ROOT, 'rbac', file)).toMatchObject({kind, metadata: {name: metadata.name}})
})
