import {InputError} from '../model/errors.js'
import type {ChartTarget} from '../model/goal.js'
import {listSome} from '../model/words.js'
import {parseTag, sameVersion} from '../versions/version.js'

export interface TaggedRelease {
  tag: string
  version: string
  /** The charts that tags such as `<chart>-1.2.3` name. */
  charts: string[]
}

const MOST_TAGS_LISTED = 10

/** The one release among a commit's tags. Floating tags such as `v1` do not count, nor do those of other charts. */
export function releaseAmong(tags: readonly string[], charts: readonly ChartTarget[]): TaggedRelease | undefined {
  const candidates = tags
    .toSorted()
    .flatMap(tag => {
      const parsed = parseTag(tag)
      return parsed ? [{tag, ...parsed}] : []
    })
    .filter(({chart}) => chart === '' || charts.some(({name, named}) => !named || name === chart))
  const chosen = candidates.find(({chart}) => chart === '') ?? candidates[0]
  if (!chosen) return undefined

  if (candidates.some(({version}) => !sameVersion(version, chosen.version))) {
    const listed = listSome(
      candidates.map(({tag}) => tag),
      MOST_TAGS_LISTED
    )
    throw new InputError(
      'version',
      `is empty, and the commit has tags of several versions: ${listed}. ` +
        'Give the version, or use one step for each chart, naming it in charts.'
    )
  }
  const tagged = candidates.map(({chart}) => chart).filter(chart => chart !== '')
  return {tag: chosen.tag, version: chosen.version, charts: [...new Set(tagged)]}
}
