import {Secrets} from '../../src/model/secrets.js'

const TOKEN = 'tok-4f9a81c07be2d356'

function knowing(...values: string[]): Secrets {
  const secrets = new Secrets()
  for (const value of values) secrets.add(value)
  return secrets
}

test('has the runner mask each secret once, and none so short that it would spoil the log', () => {
  const masked: string[] = []
  const secrets = new Secrets(secret => masked.push(secret))
  for (const value of ['s3cret-one', ' s3cret-one\n', 'tiny', '']) secrets.add(value)
  expect(masked).toEqual(['s3cret-one'])
})

test('redacts the longer of two nested secrets whole, though it came later', () => {
  const secrets = knowing('s3cret')
  expect(secrets.redact('s3cret-and-more, s3cret')).toBe('***-and-more, ***')
  secrets.add('s3cret-and-more')
  expect(secrets.redact('s3cret-and-more, s3cret')).toBe('***, ***')
})

test.each([
  ['a colour', '\u001b[1;38:5:2m'],
  ['a colour of eight bits', '\u009b1m'],
  ['a colour that was quoted', '\\x1b[0m'],
  ['a reset of the character set', '\u001b(B'],
  ['a link', '\u001b]8;;https://example.com\u001b\\'],
  ['a title', '\u001b]0;title\u0007'],
  ['a zero-width space', '\u200b'],
  ['a soft hyphen', '\u00ad'],
  ['a colour with a zero-width space in it', '\u001b\u200b[1m'],
  ['a null', '\0']
])('finds a credential with %s inside', (_title, escape) => {
  const text = `bad ${TOKEN.slice(0, 7)}${escape}${TOKEN.slice(7)} at https:/${escape}/me:pw${escape}@example.com`
  expect(knowing(TOKEN).redact(text)).toBe('bad *** at https://***@example.com')
})

test.each([
  ['inside a word', TOKEN, `x${TOKEN}x`, 'x***x'],
  ['cut at its end', TOKEN, `got ${TOKEN.slice(0, 9)}… more`, 'got ***… more'],
  ['cut at its start', TOKEN, `got ...${TOKEN.slice(9)} more`, 'got ...*** more'],
  ['not in a word that merely begins like it', 'production-pw', 'on production', 'on production'],
  ['respaced', 'open \t sesame', 'say open sesame', 'say ***'],
  ['put on one line', '{\n  "key": "abc"\n}', 'got {; "key": "abc"; }', 'got ***'],
  ['quoted', 'pa"ss\\word', 'got "pa\\"ss\\\\word"', 'got "***"'],
  ['escaped for a URL', 'pa/ss word', 'got pa%2Fss%20word', 'got ***'],
  ['short', 'zq7xk', 'zq7xk, PW=zq7xk and "zq7xk".', '***, PW=*** and "***".'],
  ['short, after an escape', 'zq7xk', 'me%3Azq7xk a\\nzq7xk b\u001b[1mzq7xk', 'me%3A*** a\\n*** b***'],
  ['short, but not inside words', 'a', 'a bad idea', '*** bad idea'],
  ['a digit, but not inside versions', '2', '1.2.0 and 2.0 with pin 2.', '1.2.0 and 2.0 with pin ***.'],
  ['of signs that patterns use', 'a.(+', 'a.(+ ab(+', '*** ab(+'],
  ['of one sign', '-', 'web-1 with -', 'web-1 with ***'],
  ['that is a word of an error', 'value', 'x: Invalid value: "S3cret": no', 'x: Invalid ***: "***": no']
])('finds a credential %s', (_title, secret, text, redacted) => {
  expect(knowing(secret).redact(text)).toBe(redacted)
})

test('keeps the lines of a log', () => {
  expect(knowing(TOKEN).redact(`one\n\t${TOKEN}\r\ntwo`)).toBe('one\n\t***\r\ntwo')
})

test('redacts data to any depth, but not the words that decide', () => {
  const secrets = knowing('failed', 'done', 'Deployment', '12')
  const fixed = {state: 'failed', stage: 'done', kind: 'Deployment', startedAt: '2026-12-01T12:00:00Z', none: null}
  const data = {verdict: 'rollout_failed', rows: [{...fixed, message: 'Deployment failed, 12 done', count: 12}]}
  expect(secrets.redactAll(data)).toEqual({...data, rows: [{...data.rows[0], message: '*** ***, *** ***'}]})
})

test('a field of fixed words is redacted once it holds more', () => {
  expect(knowing(TOKEN).redactAll({phase: `bad ${TOKEN}`})).toEqual({phase: 'bad ***'})
})

test('a name is kept beside a short password, but not with a token or a login in it', () => {
  const names = {installation: 'prod', charts: ['prod'], context: 'sso:me@example.com'}
  const redacted = knowing('prod', TOKEN).redactAll({...names, name: TOKEN, repository: 'https://a:b@example.com'})
  expect(redacted).toEqual({...names, name: '***', repository: 'https://***@example.com'})
})

// A pattern that is quadratic takes far longer on these, and load adds no CPU time.
test.each([
  ...['a', 'a.', '@', 'a@', ':', '/', '?', '?a', '&a', '#', '"', '\\', '\\"', ' ', '.', '…', '[', '{', '%3A%2F%2F'],
  ...['://', '"a://a:', 'a:a@a.', '\u001b]', '\u001b[', '\u009d', 'map[', 'map[a:', "at '", ' key "', ' --set '],
  ...['Invalid value: ', 'Invalid value: "', 'cannot unmarshal !!str `', 'expected map, got &{', 'tok-4f…', '{"data":']
])('takes linear time on a flood of %j', unit => {
  const secrets = knowing(TOKEN, 'a b c d', 'zq')
  const flood = unit.repeat(100_000 / unit.length)
  const before = process.cpuUsage().user
  for (const start of [' ', ' https://', ' https://a:', ' https://a/?', 'Invalid value: ', 'Invalid value: {'])
    secrets.redact(`${start}${flood}!@ #`)
  expect(process.cpuUsage().user - before).toBeLessThan(5_000_000)
})
