// Timelines that look finished to whoever sees one kind of object later than another.
import {app, deployApp} from '../../fixtures/app.js'
import {PREVIOUS, releasedBy, WANTED} from '../../fixtures/common.js'
import {helmRelease, ociRepository} from '../../fixtures/flux.js'
import {deploy} from '../../fixtures/helm-controller.js'
import {after, editSpec, Story} from '../../fixtures/story.js'
import {deploymentUpdate, fluxUpgrade} from '../../fixtures/upgrade.js'
import {mergePatch} from '../../lab/manifest.js'
import type {Change, Names, Scenario, Script} from '../../lab/scenario/scenario.js'

type Update = ReturnType<typeof deploymentUpdate>

/** The writes of `claim` make the deployers say that all is done. Only the Deployment's last write makes it so. */
function race(given: Change[], claim: Change[], web: Update): Script {
  return {
    given,
    steps: [
      {once: {logged: /progressing|not following/}, changes: claim},
      {changes: [...web.surging, ...web.done.slice(0, -1)]}
    ],
    decidingStep: {changes: web.done.slice(-1)},
    verdict: 'rolled_out'
  }
}

/** A HelmRelease that does not wait for its Deployment. `claim` makes it Ready at 1.2.0. */
export function hastyUpgrade(names: Names) {
  const upgrade = fluxUpgrade(names, {spec: {upgrade: {disableWait: true}}})
  const {story, web, source} = upgrade
  return {...upgrade, claim: [source(), ...web.applied, ...story.play(deploy(WANTED))]}
}

/** Enough Apps of other charts that their list is not read whole to confirm a verdict. */
export function crowdOfApps({namespace}: Pick<Names, 'namespace'>): Change[] {
  return Array.from({length: 101}, (_, index) => app({name: `other-${index}`, namespace}))
}

export const RACES: Scenario[] = [
  {
    title: 'a HelmRelease is Ready before its Deployment has moved',
    script(names) {
      const {before, claim, web} = hastyUpgrade(names)
      return race(before, claim, web)
    }
  },
  {
    title: 'an App is deployed before its Deployment has moved',
    script(names) {
      const story = new Story(after(app({...names, version: PREVIOUS}), deployApp()))
      const web = deploymentUpdate(story.current)
      const given = [story.current, ...web.before]
      return race(given, [...story.play(editSpec({version: WANTED})), ...web.applied, ...story.play(deployApp())], web)
    }
  },
  {
    title: 'a HelmRelease is Ready before the App that it renders has moved',
    script(names) {
      const release = new Story(helmRelease(names))
      const child = new Story(after(app({...names, name: 'child', version: PREVIOUS}), deployApp()))
      child.current = mergePatch(child.current, releasedBy(release.current))
      const web = deploymentUpdate(child.current)
      const source = (fetched: string) => ociRepository({...names, fetched})
      const given = [source(PREVIOUS), ...release.play(deploy(PREVIOUS)), child.current, ...web.before]
      const parentDone = [source(WANTED), ...child.play(editSpec({version: WANTED})), ...release.play(deploy(WANTED))]
      return race(given, [...parentDone, ...web.applied, ...child.play(deployApp())], web)
    }
  },
  {
    title: 'an App of the chart joins a long list just before the HelmRelease is done',
    script(names) {
      const {before, complete} = fluxUpgrade(names)
      const late = new Story(app({...names, namespace: names.otherNamespace}))
      const web = deploymentUpdate(late.current)
      const claim = [late.current, ...complete(), ...web.before, ...web.applied, ...late.play(deployApp())]
      return race([...before, ...crowdOfApps(names)], claim, web)
    }
  }
]
