export interface ObjectRef {
  kind: string
  namespace: string
  name: string
}

/** What has to be true on a cluster, and how patiently and strictly to judge it. */
export interface Goal {
  /** Bare: `1.2.3`. Empty when no chart is looked for, and until the release wait has found it. */
  version: string
  /** Empty when only `workloads` or a `revision` is awaited. */
  charts: string[]
  /** Whether the user named the charts. A defaulted chart that nothing deploys is only a warning. */
  chartsNamed: boolean
  /** Kinds are spelt as Kubernetes does. */
  workloads: ObjectRef[]
  /** A commit of `repositoryUrl`, or empty. */
  revision: string
  /** `https://github.com/owner/name`, or empty when unknown. */
  repositoryUrl: string
  /** Empty for all. */
  namespaces: string[]
  timeoutMs: number
  followTimeoutMs: number
  stableForMs: number
  reconcile: boolean
  failFast: boolean
  strict: boolean
  onPause: 'wait' | 'succeed' | 'fail'
  remoteClusters: boolean
  podLogLines: number
}

/** How to reach the clusters. */
export interface Access {
  /** Empty for one installation, named after its context. */
  installations: string[]
  /** The input as given: text, base64, paths or `in-cluster`. Empty falls back to the environment. */
  kubeconfig: string
  context: string
  oidcAudience: string
}

/** What to wait for before looking at any cluster. */
export interface ReleaseRequest {
  /** The Git tag as the user or the event spelt it. Empty when a bare version, or none, was given. */
  tag: string
  /** `oci://host/path`, a Helm repository's URL, or empty. No trailing slash. */
  chartRepository: string
  registryUsername: string
  registryPassword: string
  timeoutMs: number
}

/** What to write to GitHub. */
export interface Reporting {
  githubToken: string
  comment: boolean
  check: boolean
  /** Tells this step's comment and check from another's. Never empty. */
  name: string
  pullRequest: number | undefined
  environment: string
}

export interface Request {
  goal: Goal
  access: Access
  release: ReleaseRequest
  reporting: Reporting
}
