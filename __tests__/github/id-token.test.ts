import {afterAll, beforeAll, expect, test} from '@jest/globals'
import {mintIdToken} from '../../src/github/id-token.js'
import {Secrets} from '../../src/model/secrets.js'
import {serve} from '../lab/registry-server.js'

let runner: Awaited<ReturnType<typeof serve>>
beforeAll(async () => {
  runner = await serve(({headers}) =>
    headers.authorization === 'Bearer request-token'
      ? {body: {value: 'id-token'}}
      : {status: 401, body: {message: 'Bad credentials'}}
  )
})
afterAll(() => runner.stop())

function mint(requestToken: string, secrets = new Secrets()) {
  const env = {ACTIONS_ID_TOKEN_REQUEST_URL: `${runner.url}/token?v=2`, ACTIONS_ID_TOKEN_REQUEST_TOKEN: requestToken}
  return mintIdToken('https://cluster&one', env, secrets)
}

test('asks for the audience, and masks the token that it asks with', async () => {
  const masked: string[] = []
  expect(await mint('request-token', new Secrets(secret => masked.push(secret)))).toBe('id-token')
  expect(runner.requests[0].url).toBe('/token?v=2&audience=https%3A%2F%2Fcluster%26one')
  expect(masked).toEqual(['request-token'])
})

test("passes on the runner's refusal", () => expect(mint('expired')).rejects.toThrow('401: Bad credentials'))
