import {readFileSync} from 'node:fs'
import {runProcess} from '../processes.js'
import {tool} from '../tools.js'

// The others have no such flag, or one that needs a release build's linker flags.
const VERSION_FLAGS: Record<string, string[]> = {
  argocd: ['version', '--client', '--short'],
  containerd: ['--version'],
  helm: ['version', '--short'],
  kubelet: ['--version'],
  'kube-apiserver': ['--version']
}

/** Undefined for a program that was not built from a release's tag. */
export async function versionOf(program: string): Promise<string | undefined> {
  const flags = VERSION_FLAGS[program]
  if (flags) return /\d+\.\d+\.\d+/.exec(await runProcess(tool(program), flags))?.[0]
  // Go writes the main module's version into the binary, as `go version -m` shows it.
  const binary = readFileSync(tool(program))
  const start = binary.indexOf('\nmod\t')
  return /^\nmod\t\S+\tv(\d+\.\d+\.\d+)\t/.exec(binary.toString('latin1', start, start + 200))?.[1]
}

/** Flux 2.3 came with helm-controller 1.0, and each has counted up in step since. */
export function fluxReleaseOf(versions: Record<string, string | undefined>): string | undefined {
  const minor = versions['helm-controller']?.split('.')[1]
  return minor && `2.${Number(minor) + 3}`
}
