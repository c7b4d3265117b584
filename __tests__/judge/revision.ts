import {COMMIT, LATER, REPOSITORY_URL} from '../fixtures/commits.js'
import type {Change} from '../lab/scenario/scenario.js'
import {Waiting} from './waiting.js'
import type {Asked} from './fake-view.js'

/** A wait for the commit. GitHub has it in `main`, the default branch, and under the tag `v2.0.0`. */
export function waitingForCommit(given: Change[], goal: Asked = {}): Waiting {
  const waiting = new Waiting(given, {
    charts: [],
    chartsNamed: false,
    version: '',
    revision: COMMIT,
    repositoryUrl: REPOSITORY_URL,
    ...goal
  })
  waiting.cluster.containing = [COMMIT, LATER, 'main', 'HEAD', 'v2.0.0']
  return waiting
}
