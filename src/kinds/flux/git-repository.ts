import {shortRefName, type GitRef} from '../common/git.js'
import type {Source} from './sources.js'

export function gitRefOf(repository: Source | undefined): GitRef {
  const {commit, name, semver, tag, branch} = repository?.spec.ref ?? {}
  if (commit) return {type: 'fixed', name: commit, follows: `commit ${commit}`}
  if (name) {
    return {type: name.startsWith('refs/tags/') ? 'fixed' : 'moving', name: shortRefName(name), follows: `ref ${name}`}
  }
  if (semver) return {type: 'range', name: semver, follows: `Git tags ${semver}`}
  if (tag) return {type: 'fixed', name: tag, follows: `tag ${tag}`}
  return {type: 'moving', name: branch || 'master', follows: `branch ${branch || 'master'}`}
}
