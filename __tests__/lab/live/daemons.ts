import {createWriteStream, mkdirSync, writeFileSync} from 'node:fs'
import {join} from 'node:path'
import {startProcess, type Running} from '../processes.js'
import type {ControlPlane} from '../real/control-plane.js'
import {until} from '../until.js'

/** The programs that run beside the control plane. None is stopped: they end with the lab's namespaces. */
export class Daemons {
  private readonly running = new Map<string, Running>()

  constructor(
    readonly plane: ControlPlane,
    private readonly logFolder: string
  ) {}

  /** A folder for that program alone. */
  folder(name: string): string {
    const folder = join(this.plane.folder, name)
    mkdirSync(folder, {recursive: true})
    return folder
  }

  /** Writes a file in the program's folder, and returns its path. */
  file(name: string, file: string, content: string | object): string {
    const path = join(this.folder(name), file)
    writeFileSync(path, typeof content === 'string' ? content : JSON.stringify(content))
    return path
  }

  start(name: string, [program, ...args]: readonly string[], env: Record<string, string> = {}): void {
    const log = createWriteStream(join(this.logFolder, `${name}.log`))
    const cwd = this.folder(name)
    const options = {cwd, env: {...this.plane.env, TMPDIR: cwd, ...env}, onOutput: (text: string) => log.write(text)}
    this.running.set(name, startProcess(program, args, options))
  }

  /** Throws if one of them has ended. */
  check(): void {
    for (const [name, each] of this.running) {
      if (each.hasEnded()) throw new Error(`${name} ended:\n${each.output().slice(-3000)}`)
    }
  }

  /** Waits for something that a program brings about as it starts. */
  async until(what: string, probe: () => unknown): Promise<void> {
    await until(what, () => (this.check(), probe()), {pollMs: 200})
  }
}
