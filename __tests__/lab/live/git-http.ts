// Serves a folder of Git repositories over HTTP, the only plain protocol that Flux speaks.
import {spawn} from 'node:child_process'
import {once} from 'node:events'
import {createServer, type IncomingMessage, type ServerResponse} from 'node:http'
import {buffer} from 'node:stream/consumers'
import {tool} from '../tools.js'

export async function serveGit(root: string): Promise<void> {
  const server = createServer((request, response) => void answer(root, request, response))
  await once(server.listen(80, '127.0.0.1'), 'listening')
}

/** `git http-backend` is a CGI program. */
async function answer(root: string, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const [path, query = ''] = request.url!.split('?')
  const env = {
    GIT_PROJECT_ROOT: root,
    GIT_HTTP_EXPORT_ALL: 'true',
    PATH_INFO: path,
    QUERY_STRING: query,
    REQUEST_METHOD: request.method,
    CONTENT_TYPE: request.headers['content-type'],
    HTTP_CONTENT_ENCODING: request.headers['content-encoding']
  }
  const backend = spawn(tool('git'), ['http-backend'], {env, stdio: ['pipe', 'pipe', 'ignore']})
  request.pipe(backend.stdin).on('error', () => {})
  const output = await buffer(backend.stdout)
  const headEnd = output.indexOf('\r\n\r\n')
  const lines = output.toString('latin1', 0, headEnd).split('\r\n')
  const {Status = '200', ...headers} = Object.fromEntries(lines.map(line => line.split(': ')))
  response.writeHead(parseInt(Status), headers).end(output.subarray(headEnd + 4))
}
