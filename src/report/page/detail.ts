/** How much a page shows. Counts of rows and canaries are for each installation. */
export interface DetailLevel {
  healthyWorkloads: boolean
  /** Deployments and canaries that are rolled out, and installations that passed. */
  healthyRest: boolean
  /** The messages of the rows beyond this move to the causes, where identical ones are said once. */
  troubledRows: number
  canaries: number
  /** Without these, the installations' reasons move to the causes too. */
  installationDetail: boolean
  /** Next steps, and warnings. */
  advice: number
  /** The longest text. */
  text: number
}

const FULL: DetailLevel = {
  healthyWorkloads: true,
  healthyRest: true,
  troubledRows: Infinity,
  canaries: Infinity,
  installationDetail: true,
  advice: Infinity,
  // As much as Kubernetes allows a condition's message.
  text: 32_768
}

const STEPS_DOWN: readonly Partial<DetailLevel>[] = [
  {healthyWorkloads: false},
  {healthyRest: false},
  {troubledRows: 100, canaries: 20, advice: 100},
  {troubledRows: 20, canaries: 3, advice: 20},
  {troubledRows: 4, canaries: 1, advice: 10},
  {troubledRows: 0, canaries: 0, installationDetail: false},
  {advice: 3, text: 4000},
  {text: 1000},
  {text: 240}
]

/** From everything to the least. Each gives up what matters least of what is left; a failure's cause goes last. */
export const DETAILS: readonly DetailLevel[] = STEPS_DOWN.reduce<DetailLevel[]>(
  (details, step) => [...details, {...FULL, ...details.at(-1), ...step}],
  [FULL]
)
