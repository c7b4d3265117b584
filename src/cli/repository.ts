import {execFileSync} from 'node:child_process'
import {readWorkflowRun} from '../github/workflow-run.js'
import type {WorkflowRun} from '../model/workflow-run.js'

const OWNER_AND_NAME = /^[\w-]+\/(?!\.+$)[\w.-]+$/
// `https://host/owner/name.git`, `ssh://git@host:22/owner/name` or `git@host:owner/name.git`.
const REMOTE = /^(?:[a-z+]+:\/\/)?(?:[^/]*@)?([^/:]+)(?::\d+(?=\/))?[/:](.+?)(?:\.git)?\/*$/i

export interface LocatedRepository {
  run: WorkflowRun
  /** The checkout of the run's repository, or empty. */
  workspace: string
  fault?: string
}

/** The repository is the flag's, else GITHUB_REPOSITORY, else the origin of the checkout that holds the directory. */
export function locateRepository(flag: string, env: NodeJS.ProcessEnv, directory: string): LocatedRepository {
  const job = readWorkflowRun(env)
  if (flag !== '' && !OWNER_AND_NAME.test(flag)) {
    return {run: job, workspace: '', fault: 'repository: is not a GitHub repository. Write it like owner/name.'}
  }
  const git = (...args: string[]): string => askGit(args, env, directory)
  const origin = repositoryAt(git('remote', 'get-url', 'origin'), job.serverUrl)
  const repository = flag || job.repository || origin
  const isOurs = (other: string): boolean => other.toLowerCase() === repository.toLowerCase()
  // The event and the charts of one repository say nothing of another's release.
  const {GITHUB_SERVER_URL, GITHUB_API_URL} = env
  return {
    run: isOurs(job.repository) ? job : {...readWorkflowRun({GITHUB_SERVER_URL, GITHUB_API_URL}), repository},
    workspace: origin === '' || isOurs(origin) ? git('rev-parse', '--show-toplevel') : ''
  }
}

/** Empty for a remote on another host, whose namesake on GitHub would be somebody else's. */
function repositoryAt(remote: string, serverUrl: string): string {
  const [, host = '', path = ''] = REMOTE.exec(remote) ?? []
  const onServer = URL.canParse(serverUrl) && host.toLowerCase().replace(/^ssh\./, '') === new URL(serverUrl).hostname
  return onServer && OWNER_AND_NAME.test(path) ? path : ''
}

function askGit(args: string[], env: NodeJS.ProcessEnv, cwd: string): string {
  try {
    return execFileSync('git', args, {cwd, env, encoding: 'utf8', stdio: ['ignore', 'pipe', 'ignore']}).trim()
  } catch {
    // No git, no checkout or no origin.
    return ''
  }
}
