// Rule 4 for Flux: how far the awaited commit has come down the chain of sources that ends at a deployer.
import {mapTogether, revisionWanted, type Context, type Later, type Wanted} from '../../../judge/api/index.js'
import {suspension} from '../common.js'
import {noteUnbuilt, throughChart} from './chart.js'
import {throughCheckout, throughInclude} from './checkout.js'
import {throughGenerator} from './generated.js'
import {lineageOf, type Lineage} from './lineage.js'
import {ofAll, type Progress, type Trail} from './progress.js'
import {throughPush} from './pushed.js'
import type {Source} from '../sources.js'

export type Trace = Progress & {lineage: Lineage; trail: Trail; later?: Later}

/**
 * Undefined where the commit does not concern the reader, which is then judged at its own spec. A nested reader waits
 * for the commit too, unless its source leads elsewhere. Throws Unavailable.
 */
export function traceCommit(
  end: Pick<Trail, 'reader' | 'deployedAt'> & {source: Source | undefined},
  wanted: Wanted,
  context: Context
): Trace | undefined {
  const revision = revisionWanted(wanted)
  if (!revision) return undefined
  const {source, reader, deployedAt} = end
  const trail = {revision, context, reader, deployedAt}
  const lineage = lineageOf(source, trail)
  if (!lineage) return undefined

  const progress = progressOf(lineage, trail)
  if (!progress.lacking) {
    const {commit} = progress
    return {...progress, lineage, trail, later: commit === revision.commit ? undefined : {commit}}
  }
  const isElsewhere = progress.lacking.state === 'not_following'
  if (isElsewhere && wanted.type === 'spec') return undefined
  return {lacking: reader.spec.suspend && !isElsewhere ? suspension(reader) : progress.lacking, lineage, trail}
}

function progressOf(lineage: Lineage, trail: Trail): Progress {
  if (lineage.via === 'push') return throughPush(lineage, trail)
  if (!('input' in lineage || 'inputs' in lineage)) return throughCheckout(lineage, trail)

  const inputs = lineage.via === 'chart' ? [lineage.input] : lineage.inputs
  const above = ofAll(
    mapTogether(inputs, input => progressOf(input, trail)),
    trail
  )
  if (above.lacking && lineage.via === 'chart') noteUnbuilt(lineage, trail)
  if (above.lacking) return above
  if (lineage.via === 'chart') return throughChart(lineage, above, trail)
  return lineage.via === 'include' ? throughInclude(lineage, above, trail) : throughGenerator(lineage, above, trail)
}
