import {textOf} from '../../model/decode.js'
import type {Secrets} from '../../model/secrets.js'
import {KubeconfigError} from './error.js'

/** The YAML or JSON that a value is, or is base64 of. Undefined when it is neither, and so may be a path. */
export function decodeKubeconfig(value: string, subject: string, secrets: Secrets): string | undefined {
  if (isDocument(value)) return value
  const text = fromBase64(value)
  const isEncodedTwice = isDocument(fromBase64(text))
  if (!isDocument(text) && !isEncodedTwice) return undefined
  secrets.add(value.replace(/\s/g, ''))
  if (isEncodedTwice) throw new KubeconfigError(`${subject} is base64 twice over. Encode the kubeconfig only once.`)
  return text
}

/** Paths joined as in KUBECONFIG have colons too, but no space after them. NULs are the parser's to refuse. */
export function isDocument(text: string): boolean {
  return /:\0?\s|"\0?:/.test(text.trim())
}

function fromBase64(text: string): string {
  // Windows' certutil puts a certificate's first and last line around whatever it encodes.
  const bare = text.replace(/-----(BEGIN|END) CERTIFICATE-----|\s/g, '')
  return /^["']?[\w+/-]+={0,2}["']?$/.test(bare) ? textOf(Buffer.from(bare, 'base64')) : ''
}
