// HelmReleases that are stopped before the version has come to run. Each goes through `deployedFrom`.
import {failed} from '../../lab/live/scenario.js'
import {awaitingUpgrade} from './flux.js'
import type {ReleaseScenario} from './helm-releases.js'
import {migration} from './manifests.js'

export const ABANDONED_RELEASES: ReleaseScenario[] = [
  {
    id: 'fails-then-suspended',
    title: '1.2.0 fails, and the release is then suspended',
    verdict: 'rollout_failed',
    async play(s, from) {
      const release = await awaitingUpgrade(s, from)
      await release.push('1.2.0', {}, migration(s.name, '1.2.0', 'crash'))
      await release.stalled()
      await release.patch({suspend: true})
      await s.pause(3)
      return failed(s.facts.helm('failed', '1.2.0'))
    }
  },
  {
    id: 'fails-then-pinned-back',
    title: '1.2.0 fails, and the pin is then moved back to 1.1.0',
    verdict: 'rollout_failed',
    async play(s, from) {
      const release = await awaitingUpgrade(s, from, {pin: '1.1.0'})
      await release.push('1.2.0', {}, migration(s.name, '1.2.0', 'crash'))
      await release.pin('1.2.0')
      await release.stalled()
      await release.pin('1.1.0')
      await release.settledAt('1.1.0')
      return failed(s.facts.helm('failed', '1.2.0'))
    }
  }
]
