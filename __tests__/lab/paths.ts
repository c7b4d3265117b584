import {mkdtempSync} from 'node:fs'
import {tmpdir} from 'node:os'
import {join} from 'node:path'
import {fileURLToPath} from 'node:url'

export const REPOSITORY_ROOT = fileURLToPath(new URL('../..', import.meta.url))

/** A fresh folder outside the repository. The caller removes it. */
export function scratchFolder(purpose: string): string {
  return mkdtempSync(join(tmpdir(), `rollout-wait-${purpose}-`))
}
