// Plays a recording to the bundle, on the embedded server and at the pace at which it happened.
import {setTimeout as sleep} from 'node:timers/promises'
import {startEmbeddedCluster} from '../embedded/server.js'
import {asChange, type Recording} from '../recording/recording.js'
import {applyToStore} from '../scenario/embedded-backend.js'
import {perform, type Played, type Staging} from '../scenario/play.js'

/** Each demo's live scenario. The first is the default. */
export const DEMOS: Record<string, string> = {upgrade: 'oci/upgrade', canary: 'rollout/canary', failure: 'oci/rollback'}

const TIMESTAMP = /\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d/g

export async function playBack(recorded: Recording, staging: Staging): Promise<Played> {
  const cluster = await startEmbeddedCluster({crds: recorded.kinds})
  const {objects, changes, inputs, startedAt} = movedTo(Date.now(), recorded)
  try {
    for (const object of objects) cluster.api.store.put(object)
    return await perform(
      {...staging, chart: inputs.charts, inputs, kubeconfig: cluster.kubeconfig()},
      async ({run}) => {
        await run.untilLogged('progressing')
        for (const change of changes) {
          await sleep(Math.max(0, startedAt + change.at - Date.now()))
          if (run.hasEnded()) break
          applyToStore(cluster.api.store, asChange(change))
        }
      }
    )
  } finally {
    await cluster.stop()
  }
}

/** As if it had begun then, to the second: the wait measures ages against its own clock. */
function movedTo(now: number, recording: Recording): Recording {
  const shiftMs = Math.ceil((now - recording.startedAt) / 1000) * 1000
  const shifted = (time: string) => new Date(Date.parse(`${time}Z`) + shiftMs).toISOString().slice(0, time.length)
  return {
    ...JSON.parse(JSON.stringify(recording).replace(TIMESTAMP, shifted)),
    startedAt: recording.startedAt + shiftMs
  }
}
