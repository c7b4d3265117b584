import type {WorkloadKind} from '../../src/judge/api/index.js'
import {trimObject} from '../../src/model/trim.js'
import type {Manifest} from '../lab/manifest.js'
import {FakeCluster} from '../judge/fake-view.js'

/** Follows one workload from pass to pass. */
export class Watch {
  warnings: string[] = []
  objections: string[] = []
  private readonly cluster = new FakeCluster()

  constructor(
    private readonly kind: WorkloadKind<any>,
    forbiddenKinds: string[]
  ) {
    for (const forbidden of forbiddenKinds) this.cluster.unavailable[forbidden] = 'forbidden'
  }

  /** Judges the workload in a cluster that now holds just these objects. */
  see(workload: Manifest, ...others: Manifest[]) {
    this.cluster.objects = [workload, ...others]
    return this.after(0)
  }

  /** Judges it again, with nothing changed but the time. */
  after(ms: number) {
    this.cluster.now += ms
    const {result, warnings, remarks} = this.cluster.pass(context => this.kind.judge(this.workload(), context))
    this.warnings = warnings
    this.objections = [...remarks.objections]
    return result
  }

  newPods() {
    return this.cluster.pass(context => this.kind.newPods?.(this.workload(), context)).result
  }

  private workload() {
    return trimObject(this.kind.resource, this.cluster.objects[0])
  }
}
