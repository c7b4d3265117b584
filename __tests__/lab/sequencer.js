// Jest orders files by their last run, which a new machine has not had, and then by size, which says little here.
import Sequencer from '@jest/test-sequencer'
import {realpathSync} from 'node:fs'

// A long file that starts late would end alone. One that is renamed fails here.
const LONGEST_FIRST = [
  'recordings/replay.slow',
  'scenarios/stories.slow',
  'scenarios/argo-cd.real',
  'scenarios/faults.slow',
  'scenarios/stories.real',
  'scenarios/embedded.slow',
  'scenarios/deployers.real',
  'scenarios/faults.real',
  'scenarios/workloads.real',
  'scenarios/helm.real',
  'scenarios/faults/connecting.real',
  'kube/api/client.real'
].map(name => realpathSync(new URL(`../${name}.test.ts`, import.meta.url)))

function rankOf({path, context}) {
  if (LONGEST_FIRST.includes(path)) return LONGEST_FIRST.indexOf(path)
  return LONGEST_FIRST.length + (context.config.displayName.name === 'quick' ? 1 : 0)
}

export default class LongestFirst extends Sequencer {
  sort(tests) {
    return super.sort(tests).sort((one, other) => rankOf(one) - rankOf(other))
  }
}
