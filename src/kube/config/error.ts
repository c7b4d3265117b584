import {InputError} from '../../model/errors.js'

/** A fault in a kubeconfig. It may name an entry, a field or a line, but never shows a credential or a line's text. */
export class KubeconfigError extends InputError {
  constructor(readonly problem: string) {
    super('kubeconfig', problem)
  }
}
