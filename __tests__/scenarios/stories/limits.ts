import {expect} from '@jest/globals'
import {WANTED} from '../../fixtures/common.js'
import {fluxUpgrade} from '../../fixtures/upgrade.js'
import {deployment, replicaSet} from '../../fixtures/workloads.js'
import {RELEASED_SHA, releasePullRequest} from '../../lab/action/events.js'
import {kubeconfigText} from '../../lab/kubeconfig.js'
import {tale} from '../../lab/scenario/world.js'

const MIB = 1024 * 1024

export const THOUSAND_WORKLOADS = tale(
  "1,000 workloads fit every limit, and the failure's cause stays",
  async world => {
    const {github, names, staging} = world
    releasePullRequest(github, WANTED)
    const {release, before, complete} = fluxUpgrade(names)
    const nameOf = (index: number) => `a-worker-of-the-shop-with-a-name-as-long-as-charts-make-${index}`
    const healthy = Array.from({length: 998}, (_, index) => deployment({of: release, name: nameOf(index)}))
    const broken = deployment({of: release, name: 'zebra', available: 0, deadlineExceededFor: WANTED})
    await staging.apply([...before, ...complete(), broken, replicaSet(broken, {available: 0})])
    await Promise.all([0, 1, 2, 3].map(lane => staging.apply(healthy.filter((_, index) => index % 4 === lane))))
    const kubeconfig = kubeconfigText(...['a', 'b', 'c'].map(name => ({...staging.context, name})))
    const result = await world.start({installation: 'a b c', kubeconfig}).finished

    expect(result.outputs.verdict).toBe('rollout_failed')
    expect(JSON.parse(result.documentFile!).deployments[0].workloads).toHaveLength(1000)
    expect(Object.values(result.outputs).join('').length * 2).toBeLessThan(1_000_000)
    expect(result.outputs.documents).toContain('Cut to fit')
    expect(Buffer.byteLength(result.summary)).toBeLessThan(MIB)
    // The stand-in refuses a comment or a status that is too long.
    expect(github.writes.filter(({status}) => status === 422)).toEqual([])
    expect(Object.values(github.statesOn(RELEASED_SHA))).toEqual(['failure', 'failure', 'failure'])
    for (const report of [github.comments[0].body, result.summary, result.outputs.documents, result.log]) {
      expect(report).toMatch(/zebra.*deadline/i)
    }
  }
)
