import {bareUrl, hideInUrls} from '../../../src/model/redaction/urls.js'

const DIGEST = `sha256:${'ab'.repeat(32)}`

test.each([
  ['a password', 'get https://me:S3cret@a.example/x: 401', 'get https://***@a.example/x: 401'],
  ['a token alone', '"https://S3cret@a.example"', '"https://***@a.example"'],
  ['a password alone', 'redis://:S3cret@cache:6379/0', 'redis://***@cache:6379/0'],
  ['a slash', 'https://me:a/S3cret@a.example/x', 'https://***@a.example/x'],
  ['a slash, before a bare host', 'https://me:a/S3cret@git', 'https://***@git'],
  ['digits and a slash', 'https://first.last:123/S3cret@a.example', 'https://***@a.example'],
  ['a token with a slash', 'https://S3/cret+@a.example/x', 'https://***@a.example/x'],
  ['an @ and a slash', 'https://me@corp.example:S3@c/ret@a.example/x', 'https://***@a.example/x'],
  ['signs of a query', 'https://me:S3?c#r"et@a.example/x', 'https://***@a.example/x'],
  ['escapes', 'https://me:S3%2Fcret%40@10.0.0.1/x', 'https://***@10.0.0.1/x'],
  ['a space', 'parse "https://me:S3 cret@a.example": no', 'parse "https://***@a.example": no'],
  ['a space and a quote', `parse "https://me:S3'c ret@a.example": no`, 'parse "https://***@a.example": no'],
  ['a space, and no quotes', 'get https://me:S3 c ret@a.example/x: no', 'get https://***@a.example/x: no'],
  ['slashes without a scheme', 'get //me:S3cret@a.example/x', 'get //***@a.example/x'],
  ['an escaped @', 'https://me:S3cret\\u0040a.example/x', 'https://***\\u0040a.example/x'],
  ['an entitlement token', 'https://dl.cloudsmith.io/S3cret/org/helm/', 'https://dl.cloudsmith.io/***/org/helm/'],
  ['a digest after it', `oci://me:S3cret@a.example/web@${DIGEST}`, `oci://***@a.example/web@${DIGEST}`],
  ['two URLs in a word', 'https://a:S3@a.example,ssh://b:S3@b.example', 'https://***@a.example,ssh://***@b.example'],
  ['escaped slashes', 'https:\\/\\/me:S3cret@a.example', 'https:\\/\\/***@a.example'],
  ['an encoded URL', 'to https%3A%2F%2Fme%3AS3cret%40a.example', 'to https%3A%2F%2F***%40a.example'],
  ['a cut before the @', 'get https://me:S3cr…', 'get https://***…'],
  ['the form of scp', "clone 'me:S3/cret@a.example:org/repo'", "clone '***@a.example:org/repo'"],
  ['a token in the form of scp', 'url=S3cret@a.example:org/repo', 'url=***@a.example:org/repo'],
  ['no scheme', 'pull me:S3cret@a.example', 'pull ***@a.example'],
  ['a database', 'open me:S3cret@tcp(db:3306)/shop', 'open ***@tcp(db:3306)/shop'],
  ['a signature', 'Get "https://a.example/x?sig=S3&ref=main": EOF', 'Get "https://a.example/x?sig=***&ref=main": EOF'],
  ['a query that is a token', '(https://a.example/x?S3cret==).', '(https://a.example/x?***).'],
  ['a query in JSON', 'https://a.example?ref=a\\u0026sig=S3', 'https://a.example?ref=a\\u0026sig=***'],
  ['a query with semicolons', 'https://a.example?ref=a;sig=S3', 'https://a.example?ref=a;sig=***'],
  ['parameters', 'jdbc:sqlserver://db:1433;password=S3cret', 'jdbc:sqlserver://db:1433;password=***'],
  ['digits and a slash, before a bare host', 'https://me:123/S3cret@git', 'https://***@git'],
  ['a query with an @', 'https://a.example/?to=me@b.example&t=S3', 'https://a.example/?to=***&t=***'],
  ['a query with a URL', 'https://a.example/?to=https://b.example&t=S3', 'https://a.example/?to=***&t=***'],
  ['a query and no scheme', 'a.example/x?token=S3cret (web)', 'a.example/x?token=*** (web)'],
  [
    'a fragment',
    'https://a.example/#access_token=S3 https://a/#S3',
    'https://a.example/#access_token=*** https://a/#***'
  ],
  ['a webhook', 'post https://hooks.slack.com/services/T0/B0/S3cret', 'post https://hooks.slack.com/services/***']
])('hides a credential with %s', (_title, text, hidden) => {
  expect(hideInUrls(text)).toBe(hidden)
  expect(hideInUrls(hidden)).toBe(hidden)
})

test.each([
  `pull "registry.example:5000/team/web:1.2.0@${DIGEST}" and web:1.2.0@${DIGEST}`,
  `oci://registry:5000/web:1.2.0@${DIGEST} docker://web:1.2.0@${DIGEST}`,
  'see https://github.com/acme/shop/pull/7#issuecomment-123 and https://a.example/docs#step-1',
  'principal serviceAccount:flux@shop.iam.gserviceaccount.com lacks a permission',
  'https://dl.cloudsmith.io/public/org/helm/',
  'https://a.example: not found, ask ops@a.example, or at http://cache:6379 ask ops@a.example',
  'with chart web@1.2.0+6be00e3f433b: at refs/heads/main@sha1:0123abc, or web@1.2.0-rc.one:',
  'ssh://git@github.com/org/repo.git and git@github.com:org/repo.git',
  'https://github.com/org/repo@main https://registry.example/@scope/name http://git:3000/org/repo@v1.2.0',
  'https://github.com/org/repo//base?ref=v1.2.0&timeout=90s',
  'Get "http://[fd00::1]:8080/readyz?verbose": dial tcp 10.0.0.1:8080: connection refused',
  'see https://kubernetes.io/docs/concepts/overview/#syntax-and-character-set.',
  'User "sso:alice@example.com" cannot list pods; ask bob@example.com: he can',
  'contexts: admin@prod, me@prod.eu-west-1.eksctl.io, default/api-example:6443/me@example.com',
  'the status rollout/admin@cluster.local/web',
  '{"url":"https://a.example:8443","owner":"me@example.com"}',
  "regex used for validation is '(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])?'",
  'Is it at https://a.example/x? See #12, or 50% of it...'
])('leaves %s', text => expect(hideInUrls(text)).toBe(text))

test.each([
  ['https://me:a/S3cret@a.example', 'https://a.example'],
  [' https://a.example/x.git?token=S3#S3', 'https://a.example/x.git'],
  ['https://me:S3?cr et@a.example/x', 'https://a.example/x'],
  ['me:a/S3cret@a.example:org/repo', 'a.example:org/repo'],
  ['git@a.example:org/repo', 'a.example:org/repo'],
  ['https://a.example/org/repo@main', 'https://a.example/org/repo@main']
])('%s is %s when bare', (url, bare) => expect(bareUrl(url)).toBe(bare))
