import type {Manifest} from '../manifest.js'
import {Refusal} from './replies.js'

export type Matcher = (object: Manifest) => boolean

const KEY = String.raw`[\w./-]+`
const VALUE = /^([a-z0-9]([\w.-]{0,61}[a-z0-9])?)?$/i
const EXISTS = new RegExp(`^(!?)\\s*(${KEY})$`)
const EQUALS = new RegExp(`^(${KEY})\\s*(==|=|!=)\\s*(.*)$`)
const IN_SET = new RegExp(`^(${KEY})\\s+(in|notin)\\s*\\((.*)\\)$`)

// A real server refuses any other field, so a client that relies on one must fail here too.
const EVERY_KINDS_FIELDS = ['metadata.name', 'metadata.namespace']
const FIELDS: Record<string, string[]> = {
  Pod: ['status.phase', 'spec.nodeName'],
  Secret: ['type'],
  Event: ['type', 'reason', ...['kind', 'name', 'namespace', 'uid'].map(field => `involvedObject.${field}`)]
}

export function labelMatcher(selector: string): Matcher {
  const requirements = terms(selector).map(labelRequirement)
  return ({metadata}) => requirements.every(isMet => isMet(metadata.labels ?? {}))
}

export function fieldMatcher(selector: string, kind: string): Matcher {
  const requirements = terms(selector).map((term): Matcher => {
    const [, field = term, operator, value] = EQUALS.exec(term) ?? []
    if (!operator || ![...EVERY_KINDS_FIELDS, ...(FIELDS[kind] ?? [])].includes(field)) {
      throw new Refusal(400, `field label not supported: ${field}`)
    }
    const path = field.split('.')
    return object => ((path.reduce((part: any, key) => part?.[key], object) ?? '') === value) === (operator !== '!=')
  })
  return object => requirements.every(isMet => isMet(object))
}

function terms(selector: string): string[] {
  return selector ? selector.split(/,(?![^(]*\))/).map(term => term.trim()) : []
}

function labelRequirement(term: string): (labels: Record<string, string>) => boolean {
  const exists = EXISTS.exec(term)
  if (exists) return labels => Object.hasOwn(labels, exists[2]) === !exists[1]

  const [, key, operator, list = ''] = IN_SET.exec(term) ?? EQUALS.exec(term) ?? []
  const values = list.split(',').map(value => value.trim())
  if (!key || !values.every(value => VALUE.test(value))) throw new Refusal(400, `unable to parse requirement: ${term}`)
  return labels => values.includes(labels[key]) === !['!=', 'notin'].includes(operator)
}
