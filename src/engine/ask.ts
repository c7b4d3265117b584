import type {GitHub} from '../github/api.js'
import {commitContains} from '../github/commits.js'
import {failedAs, isRefusal, unless} from '../github/errors.js'
import {changedFiles, commitsBetween, laterLacksRelease} from '../github/history.js'
import {pullRequestOf} from '../github/pull-requests.js'
import {isFullSha} from '../github/refs.js'
import type {Facts} from '../judge/api/index.js'
import {VerdictError} from '../model/errors.js'
import type {ChartTarget} from '../model/goal.js'
import type {Answer, Ask} from '../wait/lookups.js'

type Answerers = {
  [Type in keyof Facts]: (question: Facts[Type]['question'], signal: AbortSignal) => Promise<Answer<Type>>
}

export interface Outside {
  github: GitHub
  /** The release's Git tag, where that is known. */
  tag: string
  /** What `chart-repository` has now. Empty when it tells none. */
  digestOf: (chart: ChartTarget, signal: AbortSignal) => Promise<string>
}

/** Answers the judges' questions from GitHub and the chart repository. */
export function askOutside({github, tag, digestOf}: Outside): Ask {
  const final = async <T>(answer: Promise<T>): Promise<{answer: T; mayChange: boolean}> => ({
    answer: await answer,
    mayChange: false
  })
  const answerers: Answerers = {
    async ancestry({ref, commit}, signal) {
      const answer = await ofRevision(commitContains(github, {commit: ref, ancestor: commit}, signal))
      // A branch that lacks the commit may come to contain it.
      return {answer, mayChange: !answer && !isFullSha(ref)}
    },
    commitsSince: (question, signal) => final(ofRevision(commitsBetween(github, question, signal))),
    changedFiles: (question, signal) => final(ofRevision(changedFiles(github, question, signal))),
    pullRequest: ({commit}, signal) =>
      final(ifTold(pullRequestOf(github, commit, signal)).then(pull => pull?.number ?? null)),
    laterLacks: (question, signal) =>
      final(ifTold(laterLacksRelease(github, {...question, tag}, signal)).then(lacks => lacks ?? false)),
    async digest(question, signal) {
      const answer = await digestOf(question.chart, signal)
      return {answer, mayChange: answer !== question.seen}
    }
  }
  return (question, signal) => answerers[question.type](question, signal)
}

/** No commit can be waited for without these answers. */
function ofRevision<T>(answer: Promise<T>): Promise<T> {
  return answer.catch((error: unknown) => {
    if (!failedAs(error, 'forbidden', 'unauthorized')) throw error
    throw new VerdictError(
      error.kind === 'forbidden' ? 'usage' : 'auth_required',
      `revision: commits cannot be compared (${error.message}). Give github-token the permission contents: read.`
    )
  })
}

/** For what a wait can do without. */
function ifTold<T>(answer: Promise<T>): Promise<T | undefined> {
  return unless(answer, error => isRefusal(error) || failedAs(error, 'unauthorized'))
}
