import {Secrets} from '../../src/model/secrets.js'

test('masks each secret once, and none too short to hide', () => {
  const masked: string[] = []
  const secrets = new Secrets(secret => masked.push(secret))
  for (const value of ['s3cret-one', ' s3cret-one\n', 'tiny', '']) secrets.add(value)
  expect(masked).toEqual(['s3cret-one'])
})

test('redacts the longer of two nested secrets whole, though it came later', () => {
  const secrets = new Secrets()
  secrets.add('s3cret')
  expect(secrets.redact('a s3cret')).toBe('a ***')
  secrets.add('s3cret-and-more')
  expect(secrets.redact('s3cret-and-more, s3cret')).toBe('***, ***')
})

test('redacts data to any depth, but not the words that decide', () => {
  const secrets = new Secrets()
  secrets.add('failed')
  const data = {verdict: 'rollout_failed', rows: [{state: 'failed', message: 'it failed', count: 1, none: null}]}
  expect(secrets.redactAll(data)).toEqual({...data, rows: [{...data.rows[0], message: 'it ***'}]})
})
