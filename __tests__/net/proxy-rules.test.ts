import {expect, test} from '@jest/globals'
import {parseProxyUrl, proxyVariableFor} from '../../src/net/proxy-rules.js'

test.each([
  ['api.example.com', '', true],
  ['api.example.com', '*', false],
  ['api.example.com', 'example.com', false],
  ['example.com', 'example.com', false],
  ['notexample.com', 'example.com', true],
  ['api.example.com', '.example.com', false],
  ['api.example.com', '*.example.com', false],
  ['example.com', '.example.com', true],
  ['API.example.com', 'other.example.org, , Example.COM ', false],
  ['api.example.com:6443', 'example.com:6443', false],
  ['api.example.com', 'example.com:6443', true],
  ['api.example.com', 'example.com:443', false],
  ['192.0.2.7', '192.0.2.7', false],
  ['192.0.2.7', '192.0.2.7:8443', true],
  ['192.0.2.7', '192.0.2.0/24', false],
  ['192.0.3.7', '192.0.2.0/24', true],
  ['192.0.2.7', '2.7', true],
  ['192.0.2.7', '192.0.2.0/99', true],
  ['[2001:db8::1]', '2001:db8::/32', false],
  ['[2001:db8::1]', '2001:db8:0::1', false],
  ['[2001:db8::1]:6443', '[2001:db8::1]:6443', false],
  ['localhost:6443', '', false],
  ['127.8.0.1', '', false],
  ['[::1]', '', false]
])('%s with NO_PROXY "%s" is proxied: %s', (host, NO_PROXY, proxied) => {
  const variable = proxyVariableFor(new URL(`https://${host}`), {HTTPS_PROXY: 'proxy.example.com', NO_PROXY})
  expect(variable).toBe(proxied ? 'HTTPS_PROXY' : undefined)
})

test.each([
  ['https', {HTTPS_PROXY: 'a', https_proxy: 'b'}, 'HTTPS_PROXY'],
  ['https', {HTTPS_PROXY: '', https_proxy: 'b'}, 'https_proxy'],
  ['https', {https_proxy: 'b', no_proxy: 'example.com'}, undefined],
  ['https', {HTTP_PROXY: 'a'}, undefined],
  ['http', {HTTP_PROXY: 'a', HTTPS_PROXY: 'b'}, 'HTTP_PROXY']
])('an %s server with %j takes %s', (scheme, env, variable) => {
  expect(proxyVariableFor(new URL(`${scheme}://api.example.com`), env)).toBe(variable)
})

test.each([
  ['proxy.example.com:3128', 'http://proxy.example.com:3128/'],
  ['socks5h://proxy.example.com', 'socks5h://proxy.example.com'],
  ['ftp://proxy.example.com', undefined],
  ['http://', undefined]
])('the proxy %s reads as %s', (text, href) => expect(parseProxyUrl(text)?.href).toBe(href))
