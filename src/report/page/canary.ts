import type {ExperimentReport, StepPluginReport, StepReport} from '../../model/progressive.js'
import type {WorkloadNode} from '../../model/tree.js'
import {describe} from '../../model/words.js'
import {
  analysisWords,
  experimentWords,
  pauseWords,
  pluginHistory,
  pluginWords,
  positionWords,
  routeWords,
  STEP_STATES,
  trafficWords
} from '../canary-words.js'
import {aside, bar, joined, ticked} from '../text.js'
import {clockTime} from '../time.js'
import {blocks, bold, bullets, folded, ICONS, prose, small, table} from './markdown.js'

const STEP_ICONS: Record<StepReport['state'], string> = {
  done: ICONS.good,
  current: '▶️',
  to_come: '⚪',
  aborted: ICONS.bad,
  skipped: '⏭️'
}

const STRATEGIES = {canary: 'Canary', 'blue-green': 'Blue-green', flagger: 'Flagger analysis'}

export function isProgressive(workload: WorkloadNode | undefined): workload is WorkloadNode {
  return (workload?.progressive ?? workload?.canary ?? workload?.experiment) !== undefined
}

function pluginLine(plugin: StepPluginReport, rollout: WorkloadNode, named: boolean): string {
  return joined('<br>', [
    prose(joined(' ', [named && plugin.name, pluginWords(plugin, rollout)])),
    small(prose(pluginHistory(plugin)))
  ])
}

function stepTable(workload: WorkloadNode, pause: string): string {
  const {progressive, canary} = workload
  const rows = (progressive?.steps ?? []).map(({description, state}, index) => {
    const here = state === 'current' || state === 'aborted'
    const plugins = (canary?.stepPluginStatuses ?? []).filter(plugin => plugin.index === index)
    const notes = [
      state === 'current' && prose(pause),
      ...plugins.map(plugin => pluginLine(plugin, workload, !description.includes(plugin.name)))
    ]
    return [
      `${STEP_ICONS[state]}&nbsp;${index + 1}.&nbsp;${here ? bold(prose(description)) : prose(description)}`,
      here ? bold(STEP_STATES[state]) : STEP_STATES[state],
      joined('<br>', notes)
    ]
  })
  return table(['Step', 'State', 'Detail'], rows)
}

function experimentTable({templateStatuses = [], analysisRuns = [], conditions = []}: ExperimentReport): string {
  const since = (time: string | undefined): string => clockTime(time) && `since ${clockTime(time)}`
  const row = (part: string, state: string | undefined, message: string | undefined, facts: string): string[] => [
    prose(part),
    prose(state ?? ''),
    joined('<br>', [prose(message ?? ''), small(prose(facts))])
  ]
  const templates = templateStatuses.map(template => {
    const {replicas, updatedReplicas, readyReplicas, availableReplicas, serviceName, podTemplateHash} = template
    const facts = joined(', ', [
      `${availableReplicas} of ${replicas} available, ${readyReplicas} ready, ${updatedReplicas} updated`,
      serviceName && `Service ${serviceName}`,
      podTemplateHash && `pods ${podTemplateHash}`,
      template.collisionCount ? `hash collisions: ${template.collisionCount}` : '',
      since(template.lastTransitionTime)
    ])
    return row(`Template ${template.name}`, template.status, template.message, facts)
  })
  const analyses = analysisRuns.map(run =>
    row(`Analysis ${run.name}`, run.phase, run.message, `run ${run.analysisRun}`)
  )
  const states = conditions.map(({type, status, reason, message, lastTransitionTime, lastUpdateTime}) => {
    const updated = lastUpdateTime !== lastTransitionTime && clockTime(lastUpdateTime)
    const facts = joined(', ', [since(lastTransitionTime), updated && `updated ${updated}`])
    return row(`Condition ${type}`, joined(' ', [status, aside([reason])]), message, facts)
  })
  return table(['Part', 'State', 'Detail'], [...templates, ...analyses, ...states])
}

function trafficLine(workload: WorkloadNode): string {
  const share = workload.progressive?.traffic.find(({role}) => role === 'canary')
  const shares = joined(' ', [share && bar(share.percent, 100), prose(trafficWords(workload))])
  return joined('<br>', [shares, small(prose(routeWords(workload)))])
}

function body(workload: WorkloadNode, now: number): string {
  const {progressive, canary, experiment} = workload
  const steps = progressive?.steps ?? []
  const pause = progressive?.pause ? pauseWords(progressive.pause, now) : ''
  const stepless = (canary?.stepPluginStatuses ?? []).filter(({index}) => !steps[index])
  const facts: (readonly [string, string])[] = [
    ['Traffic', trafficLine(workload)],
    ['Pause', steps.some(({state}) => state === 'current') ? '' : prose(pause)],
    ...analysisWords(canary).map(([label, text]) => [label, prose(text)] as const),
    ...stepless.map(plugin => [`Plugin of step ${plugin.index + 1}`, pluginLine(plugin, workload, true)] as const),
    ['Stable ping-pong service', prose(ticked(canary?.stablePingPong))],
    ['Experiment', prose(experimentWords(workload))]
  ]
  return blocks([
    stepTable(workload, pause),
    bullets(facts.filter(([, text]) => text).map(([label, text]) => `${bold(`${label}:`)} ${text}`)),
    experiment && folded('Templates, analyses and conditions of the experiment', experimentTable(experiment))
  ])
}

/** Where a canary stands. One that is through folds away. */
export function canarySection(workload: WorkloadNode, now: number): string {
  const {progressive} = workload
  const title = joined(' · ', [
    `${STRATEGIES[progressive?.strategy ?? 'canary']} of ${describe(workload)}`,
    progressive?.phase,
    progressive && positionWords(progressive)
  ])
  const content = body(workload, now)
  return workload.state === 'rolled_out' ? folded(title, content) : blocks([`#### ${prose(title)}`, content])
}
