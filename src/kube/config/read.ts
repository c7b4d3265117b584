import {isRecord} from '../../model/json.js'
import type {Secrets} from '../../model/secrets.js'
import {decodeKubeconfig} from './decode.js'
import {KubeconfigError} from './error.js'
import {LARGEST_KUBECONFIG_BYTES, TOO_LARGE} from './files.js'
import {Kubeconfig, kubeconfigOf, type KubeconfigOrigin} from './kubeconfig.js'
import {maskDocuments, maskLines} from './mask.js'
import {mergePasted} from './merge.js'
import {parseYaml} from './yaml.js'

/** Reads any spelling of a kubeconfig, and registers its credentials even when it then throws. */
export function readKubeconfig(value: string, origin: KubeconfigOrigin, secrets: Secrets): Kubeconfig {
  const {subject} = origin
  if (value.length > LARGEST_KUBECONFIG_BYTES) throw new KubeconfigError(`${subject} ${TOO_LARGE}.`)
  if (value.trim() === '') return new Kubeconfig()
  const text = decodeKubeconfig(value, subject, secrets)
  if (text === undefined) throw new KubeconfigError(`${subject} is not YAML, JSON or base64 of either.`)

  let documents
  try {
    documents = parseYaml(text, subject)
  } finally {
    if (!documents?.every(isRecord)) maskLines(text, secrets)
  }
  maskDocuments(documents, secrets)
  const configs = documents.map(document => kubeconfigOf(document, origin))
  return mergePasted(configs, subject)
}
