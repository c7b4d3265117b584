import {resolve} from 'node:path'
import {textOf} from './decode.js'
import {readFile} from './files.js'
import type {Entry} from './kubeconfig.js'

/** The PEM text of `<field>-data`, else of the file that `<field>` names. Empty when there is neither. */
export function readPem(entry: Entry, field: string): string {
  const dataField = `${field}-data`
  const data = entry.fields.text(dataField)
  if (!data && !entry.fields.text(field)) return ''
  const pem = data ? textOf(Buffer.from(data, 'base64')) : readNamedFile(entry, field)
  if (pem.includes('-----BEGIN ') && pem.includes('-----END ')) return pem
  throw data
    ? entry.fields.fault(dataField, 'is not base64 of a whole PEM file. Print the kubeconfig with --flatten or --raw.')
    : entry.fields.fault(field, 'names a file that is not in PEM format.')
}

/** The text of the file that a field names. */
export function readNamedFile({fields, part}: Entry, field: string): string {
  const path = resolve(part.directory, fields.text(field))
  return textOf(readFile(path, `the file named by ${field} of ${fields.subject}`))
}
