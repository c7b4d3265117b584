// How the status is written: https://github.com/fluxcd/source-watcher/tree/v2.2.1/internal/controller
import {createHash} from 'node:crypto'
import {defineResource, type KubeObject} from '../../model/kubernetes.js'
import {pick} from '../../model/trim.js'
import type {FluxReference, FluxStatus} from './common.js'
import type {Source} from './sources.js'

export interface GeneratorSource extends FluxReference {
  alias: string
}

interface Output {
  /** May hold placeholders, such as `{app}`. */
  name: string
  /** `@alias`: the artifact takes that source's revision in place of a digest of its own content. */
  revision?: string
  copy?: {from: string}[]
}

export interface ArtifactGenerator extends KubeObject {
  spec: {sources?: GeneratorSource[]; artifacts?: Output[]}
  status?: FluxStatus & {
    inventory?: {name: string; digest: string}[]
    /** Of all its sources' artifacts at the last run that succeeded. */
    observedSourcesDigest?: string
  }
}

export const artifactGenerators = defineResource<ArtifactGenerator>(
  'ArtifactGenerator',
  'artifactgenerators.source.extensions.fluxcd.io',
  ['v1beta1'],
  ({spec, status}) => ({
    spec: pick(spec, 'sources', 'artifacts'),
    status: pick(status, 'conditions', 'inventory', 'observedSourcesDigest')
  })
)

export const RECONCILE_SWITCH = 'source.extensions.fluxcd.io/reconcile'

export function isDisabled({metadata}: ArtifactGenerator): boolean {
  return metadata.annotations?.[RECONCILE_SWITCH]?.toLowerCase() === 'disabled'
}

/** The entries that may have made the artifact of this name. */
export function outputsNamed({spec: {artifacts = []}}: ArtifactGenerator, name: string): Output[] {
  const exact = artifacts.filter(output => output.name === name)
  return exact.length > 0 ? exact : artifacts.filter(output => output.name.includes('{'))
}

/** The sources that are copied into the artifact of this name; all of them where the spec does not tell. */
export function sourcesOfOutput(generator: ArtifactGenerator, name: string): GeneratorSource[] {
  const {sources = []} = generator.spec
  const copies = outputsNamed(generator, name).flatMap(({copy = []}) => copy)
  const copied = sources.filter(({alias}) => copies.some(({from}) => from.split('/', 1)[0] === `@${alias}`))
  return copied.length > 0 ? copied : sources
}

/** What `observedSourcesDigest` becomes once it has run on these. */
export function digestOfSources(byAlias: readonly (readonly [string, Source | undefined])[]): string {
  const parts = byAlias.map(([alias, source]) => {
    const {digest = '', revision = '', url = ''} = source?.status?.artifact ?? {}
    return `${alias}=[digest=${digest},revision=${revision},url=${url}]`
  })
  return `sha256:${createHash('sha256').update(parts.sort().join('|')).digest('hex')}`
}
