import {ClusterError} from '../cluster.js'

export function cancelled(): ClusterError {
  return new ClusterError('unreachable', 'the API server had not answered when the request was cancelled')
}
