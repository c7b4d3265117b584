import {setOutput} from '@actions/core'
import {appendFileSync, mkdtempSync, writeFileSync} from 'node:fs'
import {tmpdir} from 'node:os'
import {join} from 'node:path'
import type {RolloutDocument} from '../model/document.js'
import {messageOf} from '../model/errors.js'
import {worstOf} from '../model/verdict.js'
import {renderOutputs} from '../report/outputs.js'
import {renderSummary, type PageOptions} from '../report/summary.js'
import type {ActionLog} from './log.js'

/** Sets the outputs and writes the job summary. One that cannot be written costs neither the others nor the verdict. */
export function leaveResults(documents: readonly RolloutDocument[], page: PageOptions, log: ActionLog): void {
  const tryTo = (what: string, write: () => void): void => {
    try {
      write()
    } catch (error) {
      log.warn(`Could not write ${what}: ${messageOf(error)}`)
    }
  }
  const paths = {'document-path': '', 'documents-path': ''}
  tryTo("the document's file", () => Object.assign(paths, writeFiles(documents)))
  tryTo('the outputs', () => {
    for (const [name, value] of Object.entries({...renderOutputs(documents), ...paths})) setOutput(name, value)
  })
  tryTo('the job summary', () => {
    const file = process.env.GITHUB_STEP_SUMMARY
    if (file) appendFileSync(file, renderSummary(documents, page))
  })
}

function writeFiles(documents: readonly RolloutDocument[]): Record<'document-path' | 'documents-path', string> {
  const folder = mkdtempSync(join(process.env.RUNNER_TEMP || tmpdir(), 'rollout-wait-'))
  const write = (name: string, data: unknown): string => {
    writeFileSync(join(folder, name), `${JSON.stringify(data)}\n`)
    return join(folder, name)
  }
  return {
    'document-path': write('document.json', worstOf(documents)),
    'documents-path': write('documents.json', documents)
  }
}
