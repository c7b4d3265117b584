import {timeOf} from '../../judge/api/index.js'
import {asRecord} from '../../model/json.js'
import type {Metadata} from '../../model/kubernetes.js'
import {CHART_LABEL} from '../../model/trim.js'

/** When the parts of an App were last written, as the API server records it. 0 where it does not tell. */
export interface Writes {
  /** By whoever owns some of the spec. A new label or annotation of theirs counts too. */
  spec: number
  /** Whether a chart renders the App, and so labels it anew with each version. */
  isRelabelled: boolean
  /** By app-operator, which annotates an App whenever one of its ConfigMaps or Secrets changes. */
  configuration: number
  status: number
}

const CONFIG_ANNOTATIONS = ['configmap', 'secret'].map(kind => `f:app-operator.giantswarm.io/latest-${kind}-version`)

export function writesOf({managedFields = [], generation = 1, labels}: Metadata): Writes {
  const lastBy = (owns: (fields: Record<string, unknown>) => boolean): number =>
    Math.max(0, ...managedFields.filter(({fieldsV1}) => owns(asRecord(fieldsV1))).map(({time}) => timeOf(time) ?? 0))
  return {
    spec: generation > 1 ? lastBy(fields => 'f:spec' in fields) : 0,
    isRelabelled: labels?.[CHART_LABEL] !== undefined,
    configuration: lastBy(fields =>
      CONFIG_ANNOTATIONS.some(key => key in asRecord(asRecord(fields['f:metadata'])['f:annotations']))
    ),
    status: lastBy(fields => 'f:status' in fields)
  }
}
