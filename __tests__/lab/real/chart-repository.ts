// A classic Helm repository on loopback, of the lab's chart as real Helm packages it.
import {readFileSync} from 'node:fs'
import {join} from 'node:path'
import {runProcess} from '../processes.js'
import {serve} from '../registry-server.js'
import type {Names} from '../scenario/scenario.js'
import {tool} from '../tools.js'
import {writeChart, type ChartValues} from './chart.js'

export interface ChartRepository {
  /** Each chart has an index of its own, so that one test's publishing does not show in another's cache. */
  urlOf(chart: string): string
  /** Returns the path of the package. */
  publish(names: Names, version: string, values?: ChartValues): Promise<string>
  /** The same for the chart in that folder. */
  publishFolder(source: string, name: string, version: string): Promise<string>
  stop(): Promise<void>
}

export async function startChartRepository(root: string): Promise<ChartRepository> {
  const files = new Map<string | undefined, Buffer>()
  const server = await serve(({url}) => (files.has(url) ? {body: files.get(url)} : {status: 404}))
  const helm = (...args: string[]) => runProcess(tool('helm'), args, {env: {HOME: root}})
  async function publishFolder(source: string, name: string, version: string): Promise<string> {
    const [folder, archive] = [join(root, name), `${name}-${version}.tgz`]
    await helm('package', source, '--destination', folder)
    await helm('repo', 'index', folder)
    for (const file of [archive, 'index.yaml']) files.set(`/${name}/${file}`, readFileSync(join(folder, file)))
    return join(folder, archive)
  }
  return {
    urlOf: chart => `${server.url}/${chart}`,
    stop: server.stop,
    publishFolder,
    publish: (names, version, values) =>
      publishFolder(writeChart(join(root, `${names.name}-source`), names, version, values), names.name, version)
  }
}
