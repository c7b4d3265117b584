// The lab's images: busybox and app.sh, with the version baked in as a real build would have it.
import {execFileSync} from 'node:child_process'
import {chmodSync, copyFileSync, mkdirSync, symlinkSync} from 'node:fs'
import {join} from 'node:path'
import {fileURLToPath} from 'node:url'
import {gzipSync} from 'node:zlib'
import {digestOf} from '../digest.js'
import {scratchFolder} from '../paths.js'
import {tool} from '../tools.js'
import {WITNESS_PORT} from './witness.js'

export const REGISTRY_PORT = 5000

const REPOSITORY = 'example/app'
const TAGS = ['1.1.0', '1.2.0', '1.2.1', '1.3.0']
const APPLETS = ['false', 'nc', 'sh', 'sleep', 'tail', 'test', 'touch']
const OCI = 'application/vnd.oci.image'

export function imageOf(tag: string): string {
  return `127.0.0.1:${REGISTRY_PORT}/${REPOSITORY}:${tag}`
}

/** Returns the image for pods' sandboxes. */
export async function pushImages(): Promise<string> {
  const tar = rootFilesystem()
  const layers = [await pushBlob('layer.v1.tar+gzip', gzipSync(tar))]
  for (const tag of [...TAGS, 'sandbox']) {
    const Env = ['PATH=/bin', `VERSION=${tag}`, `WITNESS_PORT=${WITNESS_PORT}`]
    const settings = {
      architecture: process.arch === 'x64' ? 'amd64' : process.arch,
      os: 'linux',
      config: {Env, Entrypoint: ['app'], Cmd: ['idle']},
      rootfs: {type: 'layers', diff_ids: [digestOf(tar)]}
    }
    const config = await pushBlob('config.v1+json', Buffer.from(JSON.stringify(settings)))
    const mediaType = `${OCI}.manifest.v1+json`
    const body = JSON.stringify({schemaVersion: 2, mediaType, config, layers})
    await send(`manifests/${tag}`, {method: 'PUT', headers: {'content-type': mediaType}, body})
  }
  return imageOf('sandbox')
}

function rootFilesystem(): Buffer {
  const root = scratchFolder('image')
  for (const folder of ['bin', 'tmp']) mkdirSync(join(root, folder))
  copyFileSync(tool('busybox'), join(root, 'bin/busybox'))
  for (const applet of APPLETS) symlinkSync('busybox', join(root, 'bin', applet))
  copyFileSync(fileURLToPath(new URL('app.sh', import.meta.url)), join(root, 'bin/app'))
  chmodSync(join(root, 'bin/app'), 0o755)
  return execFileSync('tar', ['--create', '--directory', root, 'bin', 'tmp'], {maxBuffer: Infinity})
}

async function pushBlob(type: string, body: Buffer) {
  const digest = digestOf(body)
  const upload = await send('blobs/uploads/', {method: 'POST'})
  await send(`${upload.headers.get('location')}&digest=${digest}`, {method: 'PUT', body})
  return {mediaType: `${OCI}.${type}`, digest, size: body.length}
}

async function send(path: string, request: RequestInit): Promise<Response> {
  const response = await fetch(new URL(path, `http://127.0.0.1:${REGISTRY_PORT}/v2/${REPOSITORY}/`), request)
  if (!response.ok) throw new Error(`The registry refused ${path}: ${await response.text()}`)
  return response
}
