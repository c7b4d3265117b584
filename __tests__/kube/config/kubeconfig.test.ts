import {describe, expect, test} from '@jest/globals'
import fc from 'fast-check'
import {dump} from 'js-yaml'
import {LARGEST_KUBECONFIG_BYTES} from '../../../src/kube/config/files.js'
import {readKubeconfig} from '../../../src/kube/config/read.js'
import {textOf} from '../../../src/model/decode.js'
import {InputError} from '../../../src/model/errors.js'
import {Secrets} from '../../../src/model/secrets.js'
import {authority, base64, execUser, kubeconfigOf, thrownBy} from '../connecting.js'

const RUNS = {seed: 20_260_101, numRuns: 300}
const read = (text, secrets = new Secrets()) => readKubeconfig(text, {subject: 'the input', directory: '.'}, secrets)

function meaningOf(text) {
  const config = read(text)
  const {context, cluster, user} = config.entriesOf(config.currentContext)
  return {name: context, server: cluster.server, token: user?.token}
}

function maskedIn(text) {
  const masked = []
  read(text, new Secrets(secret => masked.push(secret)))
  return masked
}

const meanings = fc.record(
  {
    name: fc.stringMatching(/^[a-z][a-z0-9@:/.äß-]{0,20}$/),
    server: fc.integer({min: 1, max: 65535}).map(port => `https://api.example.com:${port}`),
    token: fc.stringMatching(/^k[A-Za-z0-9]{24,60}$/)
  },
  {noNullPrototype: true}
)

const documentOf = ({name, server, token}) => ({
  apiVersion: 'v1',
  kind: 'Config',
  clusters: [{name, cluster: {server}}],
  users: [{name, user: {token}}],
  contexts: [{name, context: {cluster: name, user: name}}],
  'current-context': name
})

const utf16 = (text: string) => Buffer.from(text, 'utf16le')
const layouts = fc.constantFrom(
  document => dump(document),
  document => `# made by: a script\n---\n${dump(document)}---\n`,
  document => `${dump(document)}...\n`,
  document => dump(document).replace(/^/gm, '    '),
  document => JSON.stringify(document),
  document => JSON.stringify(document, null, '\t')
)
const lineEnds = fc.constantFrom('\n', '\r\n', '\r')
const encodings = fc.constantFrom(
  text => Buffer.from(text),
  text => Buffer.from(`\uFEFF${text}`),
  text => utf16(`\uFEFF${text}`),
  text => utf16(`\uFEFF${text}`).swap16()
)
const wrappings = fc.constantFrom(
  textOf,
  base64,
  bytes => bytes.toString('base64url'),
  bytes => base64(bytes).replace(/.{76}/g, '$&\r\n'),
  bytes => base64(bytes).replace(/.{64}/g, '$& '),
  bytes => `"${base64(bytes)}"\n`,
  bytes => `-----BEGIN CERTIFICATE-----\n${base64(bytes)}\n-----END CERTIFICATE-----\n`
)

describe('spellings', () => {
  test('all mean the same, and have the token masked', () => {
    fc.assert(
      fc.property(meanings, layouts, lineEnds, encodings, wrappings, (meaning, layout, lineEnd, encode, wrap) => {
        const spelt = wrap(encode(layout(documentOf(meaning)).replaceAll('\n', lineEnd)))
        expect(meaningOf(spelt)).toEqual(meaning)
        expect(maskedIn(spelt)).toContain(meaning.token)
      }),
      RUNS
    )
  })

  const meaning = {name: 'lab', server: 'https://api.example.com', token: 'hunter2hunter2'}
  const [yaml, json] = [dump(documentOf(meaning)), JSON.stringify(documentOf(meaning))]
  test.each([
    ['UTF-16LE with no mark', textOf(utf16(yaml)), /UTF-16 with no byte order mark/],
    ['UTF-16BE with no mark, as JSON', textOf(utf16(json).swap16()), /UTF-16 with no byte order mark/],
    ['base64 of UTF-16 with no mark', base64(utf16(yaml)), /UTF-16 with no byte order mark/],
    ['base64 of base64', base64(base64(yaml)), /base64 twice over/]
  ])('%s is refused by its cause', (_name, spelt, cause) => {
    const {message} = thrownBy(() => read(spelt))
    expect(message).toMatch(cause)
    expect(message).not.toContain('hunter2')
  })

  test('base64 is masked whole, even when it is refused', () => {
    const secrets = new Secrets()
    thrownBy(() => read(base64(base64(yaml)), secrets))
    expect(secrets.redact(base64(base64(yaml)))).toBe('***')
  })

  test('anchors and merge keys are followed', () => {
    const text = `
shared: &shared {server: https://api.example.com}
current-context: lab
clusters: [{name: &name lab, cluster: {<<: *shared}}]
users: [{name: *name, user: {token: abc}}]
contexts: [{name: *name, context: {cluster: *name, user: *name}}]`
    expect(meaningOf(text)).toEqual({name: 'lab', server: 'https://api.example.com', token: 'abc'})
  })
})

describe('damage', () => {
  const scraps = fc.constantFrom(
    '',
    '*',
    '&',
    '!',
    '!!',
    '"',
    "'",
    '[',
    '{',
    ': ',
    '\n',
    '\t',
    '- ',
    '%',
    '@',
    '\0',
    '|'
  )

  test('gives an InputError that does not hold the token, or a result', () => {
    let refused = 0
    fc.assert(
      fc.property(
        meanings,
        layouts,
        fc.nat(400),
        fc.nat(6),
        scraps,
        fc.boolean(),
        (meaning, layout, at, cut, scrap, near) => {
          const text = layout(documentOf(meaning))
          const start = near ? text.indexOf(meaning.token) - (at % 10) : at % text.length
          try {
            meaningOf(text.slice(0, start) + scrap + text.slice(start + cut))
          } catch (error) {
            refused++
            expect(error).toBeInstanceOf(InputError)
            expect(error.message).not.toContain(meaning.token.slice(8, 20))
          }
        }
      ),
      {...RUNS, numRuns: 1000}
    )
    expect(refused).toBeGreaterThan(200)
  })

  test('still has its credentials masked', () => {
    const secrets = new Secrets()
    const {message} = thrownBy(() => read('users:\n- user:\n    token: hunter2hunter2\n   bad: [', secrets))
    expect(message).toMatch(/^kubeconfig: the input is not valid YAML \(line 4, column \d+\)/)
    expect(secrets.redact('hunter2hunter2')).toBe('***')
  })

  const levels = Array.from({length: 30}, (_, level) => `a${level + 1}: &a${level + 1} [*a${level}, *a${level}]`)
  test.each([
    ['lost line breaks', 'apiVersion: v1 kind: Config clusters: []', /line 1, column 20\): bad indentation/],
    ['a Markdown fence', '```yaml\nkind: Config\n```', /Markdown fence \(line 1/],
    ['a no-break space', 'apiVersion:\u00A0v1\nkind: Config', /no-break spaces/],
    ['a broken character', 'kind: Config\n\uFFFD', /expected ':' after .* not of its encoding/],
    ['a tab', 'users:\n\t- name: a', /line 2, column \d\): .*tab/],
    ['a token that reads as an alias', 'token: *hunter2', /: unidentified alias\.$/],
    ['a token that reads as a tag', 'token: !hunter2', /: unknown scalar tag\.$/],
    ['a repeated key', 'kind: Config\nusers: []\nusers: []', /repeats the key "users" \(line 3, column 1\)/],
    ['a repeated key in JSON', '{"users": [], "users": []}', /repeats the key "users"/],
    ['a repeated token in the place of a key', 'a: {hunter2, hunter2}', /repeats a key \(/],
    ['another manifest', 'apiVersion: v1\nkind: Secret', /some other manifest/],
    ['a mapping that is a list', 'users: [{name: a, user: [{token: a}]}]', /user of entry 1 .* must be a mapping/],
    ['a switch that is neither', 'clusters: [{cluster: {disable-compression: maybe}}]', /must be true or false/],
    ['a list that is none', 'clusters: lab', /clusters of the input must be a list/],
    ['a name that YAML reads as a number', 'contexts: [{name: 1.10}]', /name of entry 1 in contexts.*in quotes/],
    ['a repeated name', 'users: [{name: a}, {name: a}]', /two users named "a"/],
    ['too much text', `a: ${'x'.repeat(LARGEST_KUBECONFIG_BYTES)}`, /limit of 2 MiB/],
    ['too many aliases', `a: &a x\nb: [${'*a, '.repeat(1001)}]`, /aliases exceeded maxAliases \(1000\)/],
    ['aliases of aliases', `a0: &a0 [x]\n${levels.join('\n')}`, /expand beyond the limit/],
    ['an alias of itself', 'a: &a [*a]', /expand beyond the limit|not valid YAML/],
    ['endless nesting', `a: ${'['.repeat(100_000)}`, /not valid YAML/]
  ])('%s is named', (_name, text, message) => expect(thrownBy(() => read(text)).message).toMatch(message))
})

describe('masking', () => {
  const server = 'https://api.example.com'

  test('covers a key as written and line by line, but not its BEGIN line', async () => {
    const {key} = await authority.client('ci')
    const lines = key.trim().split('\n').slice(1, -1)
    expect(maskedIn(kubeconfigOf({server}, {'client-key-data': base64(key)}))).toEqual([base64(key), ...lines])
  })

  test('covers passwords and provider tokens', () => {
    const config = {
      'id-token': 'id-token-1',
      'refresh-token': 'refresh-1',
      'client-secret': 'secret-1',
      'client-id': 'kubernetes'
    }
    const text = kubeconfigOf(
      {server, 'proxy-url': 'http://runner:p%40ssword@proxy.example.com'},
      {username: 'administrator', password: 'password-1', 'auth-provider': {name: 'oidc', config}}
    )
    const proxy = ['p%40ssword', 'p@ssword', base64('runner:p@ssword')]
    expect(maskedIn(text).sort()).toEqual(['id-token-1', 'refresh-1', 'secret-1', 'password-1', ...proxy].sort())
  })

  test("covers a plugin's secret settings and no ordinary ones", () => {
    const env = Object.entries({
      AWS_PROFILE: 'production',
      AWS_SECRET_ACCESS_KEY: '/secret+1',
      VAULT_TOKEN: 'secret-2',
      USE_TOKEN: 'enabled',
      AWS_WEB_IDENTITY_TOKEN_FILE: '/var/run/token',
      GOOGLE_APPLICATION_CREDENTIALS: '/home/ci/account.json'
    }).map(([name, value]) => ({name, value}))
    const args = [
      'get-token',
      'production',
      '--token-cache-dir=/tmp/cache',
      '--client-secret=secret=3',
      '--password',
      'secret-4'
    ]
    const masked = maskedIn(kubeconfigOf({server}, execUser('plugin', {env, args})))
    expect(masked.sort()).toEqual(['/secret+1', 'secret-2', 'secret-4', 'secret=3'])
  })

  test('covers the values of a kubeconfig that repeats a key', () => {
    const secrets = new Secrets()
    thrownBy(() => read('users: [{name: a, user: {token: first-token}}]\nusers: []', secrets))
    expect(secrets.redact('first-token')).toBe('***')
  })
})
