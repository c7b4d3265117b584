import {mkdtempSync, rmSync} from 'node:fs'
import {tmpdir} from 'node:os'
import {join} from 'node:path'
import {fileURLToPath} from 'node:url'

export const REPOSITORY_ROOT = fileURLToPath(new URL('../..', import.meta.url))

const scratchFolders: string[] = []
process.on('exit', () =>
  scratchFolders.forEach(folder => rmSync(folder, {recursive: true, force: true, maxRetries: 3}))
)

/** A fresh folder outside the repository. The caller removes it; a script that is interrupted does so as it exits. */
export function scratchFolder(purpose: string): string {
  const folder = mkdtempSync(join(tmpdir(), `rollout-wait-${purpose}-`))
  scratchFolders.push(folder)
  return folder
}
