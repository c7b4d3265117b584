import type {Rule} from '../embedded/access.js'
import type {RestClient} from '../rest-client.js'
import {until} from '../until.js'

const RBAC = 'rbac.authorization.k8s.io'

/** Binds a Role in each namespace that a rule names, or else a ClusterRole, and waits until they take effect. */
export async function grant(api: RestClient, user: string, rules: readonly Rule[]): Promise<void> {
  for (const [index, {verbs = ['*'], resources = ['*.*'], namespaces = [undefined]}] of rules.entries()) {
    const targets = resources.map(parseResource)
    const policy = targets.map(({group, resource}) => ({apiGroups: [group], resources: [resource], verbs}))
    for (const namespace of namespaces) {
      const kind = namespace ? 'Role' : 'ClusterRole'
      const common = {apiVersion: `${RBAC}/v1`, metadata: {name: `${user.replaceAll('/', '-')}-${index}`, namespace}}
      const roleRef = {apiGroup: RBAC, kind, name: common.metadata.name}
      await api.create({...common, kind, rules: policy})
      await api.create({
        ...common,
        kind: `${kind}Binding`,
        roleRef,
        subjects: [{apiGroup: RBAC, kind: 'User', name: user}]
      })
      await until(`${user} to be allowed`, () => isAllowed(api, user, {...targets[0], verb: verbs[0], namespace}))
    }
  }
}

function parseResource(name: string): {group: string; resource: string} {
  const [resource, ...group] = name.split('.')
  return {resource, group: group.join('.')}
}

async function isAllowed(api: RestClient, user: string, resourceAttributes: object): Promise<boolean> {
  const review = {apiVersion: 'authorization.k8s.io/v1', kind: 'SubjectAccessReview', spec: {user, resourceAttributes}}
  return (await api.request('POST', '/apis/authorization.k8s.io/v1/subjectaccessreviews', review)).status.allowed
}
