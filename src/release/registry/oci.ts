import {createHash} from 'node:crypto'
import {within} from '../../model/clock.js'
import type {ChartTarget} from '../../model/goal.js'
import {asRecord} from '../../model/json.js'
import {fieldsOf, type Reply} from '../../net/client.js'
import {unexpected} from './ask-registry.js'
import {OciSession} from './oci-session.js'
import {
  chartArtifact,
  isWanted,
  notAllowed,
  type FindCharts,
  type RepositoryOptions,
  type Sighting
} from './repository.js'

// Some registries answer 404 for a manifest whose type was not asked for.
const MANIFEST_TYPES =
  'application/vnd.oci.image.manifest.v1+json, application/vnd.docker.distribution.manifest.v2+json'
const IMAGE_CONFIGS: readonly unknown[] = [
  'application/vnd.oci.image.config.v1+json',
  'application/vnd.docker.container.image.v1+json'
]
// Each request is small, so one that takes longer is stuck.
const REQUEST_TIMEOUT_MS = 30_000
// Registries put 50 to 1,000 tags on a page.
const MOST_TAG_PAGES = 20

export function ociRepository(options: RepositoryOptions): FindCharts {
  const known = new Map<ChartTarget, OciChart>()
  return async (charts, signal) => {
    const sightings: Sighting[] = []
    // One after another: registries limit bursts, and a refusal should be met once.
    for (const target of charts) {
      const chart = known.get(target) ?? new OciChart(target, options)
      known.set(target, chart)
      sightings.push(await chart.find(signal))
    }
    return sightings
  }
}

class OciChart {
  private readonly address: string
  private readonly session: OciSession

  constructor(
    private readonly chart: ChartTarget,
    private readonly options: RepositoryOptions
  ) {
    this.address = `${options.release.chartRepository}/${chart.name.toLowerCase()}`
    const [host = '', ...path] = this.address.slice('oci://'.length).split('/')
    this.session = new OciSession(host, path.join('/'), options)
  }

  async find(signal: AbortSignal): Promise<Sighting> {
    const {chart} = this
    const plainTag = chart.version.replace('+', '_')
    let hint = ''
    for await (const tag of this.candidates(plainTag, signal)) {
      const reply = await this.read(`manifests/${tag}`, MANIFEST_TYPES, signal)
      if (reply.status === 404) continue
      if (reply.status === 401 || reply.status === 403) {
        throw notAllowed(this.address, reply.status, this.options.release.registryPassword !== '')
      }
      const {schemaVersion, config} = fieldsOf(reply)
      if (schemaVersion === undefined) throw unexpected(reply, 'a manifest')
      if (config !== undefined && !IMAGE_CONFIGS.includes(asRecord(config).mediaType)) {
        return {chart, artifact: chartArtifact(`${this.address}:${tag}`, 'available', digestOf(reply)), hint: ''}
      }
      hint = `${this.address}:${tag} is a container image, not a chart`
    }
    return {chart, artifact: chartArtifact(`${this.address}:${plainTag}`, 'missing'), hint}
  }

  private async *candidates(plainTag: string, signal: AbortSignal): AsyncGenerator<string> {
    yield plainTag
    yield `v${plainTag}`
    if (!plainTag.includes('_')) yield* this.tagsWithBuildMetadata(signal)
  }

  /** Not every registry lets a reader list tags. Then the plain tags are all there is to go by. */
  private async *tagsWithBuildMetadata(signal: AbortSignal): AsyncGenerator<string> {
    let path: string | undefined = 'tags/list?n=1000'
    for (let page = 0; path !== undefined && page < MOST_TAG_PAGES; page++) {
      const reply = await this.read(path, 'application/json', signal)
      const {tags} = fieldsOf(reply)
      if (!Array.isArray(tags)) return
      yield* tags.map(String).filter(tag => tag.includes('_') && isWanted(tag, this.chart.version))
      path = /<([^>]+)>; *rel="?next/.exec(String(reply.headers.link))?.[1]
    }
  }

  private read(path: string, accept: string, signal: AbortSignal): Promise<Reply> {
    return within(this.options.clock, REQUEST_TIMEOUT_MS, signal, limit => this.session.read(path, accept, limit))
  }
}

/** Old registries send no digest, so it is always worked out from the manifest. */
function digestOf(reply: Reply): string {
  return createHash('sha256').update(Buffer.concat(reply.chunks)).digest('hex')
}
