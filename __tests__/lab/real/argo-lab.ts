import {join} from 'node:path'
import {ARGO_CD_KINDS, ARGO_CD_PROJECTS} from '../kinds.js'
import {startArgoCd, type ArgoCd} from './argo-cd.js'
import {startChartRepository, type ChartRepository} from './chart-repository.js'
import {startGitServer, type GitServer} from './git-server.js'
import {startHelmLab, type HelmLab} from './helm-lab.js'

export interface ArgoLab extends HelmLab {
  argoCd: ArgoCd
  charts: ChartRepository
  git: GitServer
}

/** A cluster without Flux, on which real Argo CD deploys from a Helm repository and from Git. */
export async function startArgoLab(): Promise<ArgoLab> {
  const lab = await startHelmLab({crds: [...ARGO_CD_KINDS, ...ARGO_CD_PROJECTS]})
  const {plane} = lab.backend
  const started: {stop(): Promise<void>}[] = [lab]
  const kept = <T extends (typeof started)[number]>(part: T): T => (started.unshift(part), part)
  async function stop(): Promise<void> {
    for (const part of started) await part.stop()
  }
  try {
    const charts = kept(await startChartRepository(join(plane.folder, 'charts')))
    const git = kept(await startGitServer(join(plane.folder, 'git')))
    return {...lab, charts, git, argoCd: kept(await startArgoCd(plane)), stop}
  } catch (error) {
    await stop()
    throw error
  }
}
