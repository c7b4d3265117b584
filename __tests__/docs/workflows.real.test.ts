import {expect, test} from '@jest/globals'
import {dump, load} from 'js-yaml'
import {describeWithTools} from '../lab/describe-with-tools.js'
import {REPOSITORY_ROOT} from '../lab/paths.js'
import {startProcess} from '../lab/processes.js'
import {tool} from '../lab/tools.js'
import {PAGES} from './pages.js'

const PUBLISHED = '<owner>/rollout-wait@v1'

const RECIPES = [...PAGES].flatMap(([page, text]) =>
  [...text.matchAll(/^```yaml\n([^]*?)^```/gm)]
    .filter(([, yaml]) => yaml.includes('rollout-wait@'))
    .map(([, yaml], index) => ({title: `${page}, recipe ${index + 1}`, yaml}))
)

/** A recipe may be a workflow, some jobs, a job or some steps. As a local action, ours is checked against action.yml. */
function asWorkflow(recipe: string): string {
  const parsed: any = load(recipe.replaceAll(PUBLISHED, './'))
  const job = Array.isArray(parsed) ? {steps: parsed} : parsed
  return dump({on: 'push', ...(parsed.jobs ? parsed : {jobs: {job: {'runs-on': 'ubuntu-latest', ...job}}})})
}

async function lint(args: string[], input?: string): Promise<string> {
  const run = startProcess(tool('actionlint'), ['-oneline', ...args], {cwd: REPOSITORY_ROOT, input})
  const {exitCode} = await run.finished
  return exitCode === 0 ? '' : run.output() || `actionlint ended with ${exitCode}`
}

// It only looks for the repository, and so for action.yml, from a file that exists.
const lintRecipe = (recipe: string) => lint(['-stdin-filename', '.github/workflows/ci.yml', '-'], asWorkflow(recipe))

describeWithTools(['actionlint'], 'actionlint', () => {
  test('accepts our own workflows', async () => {
    expect(await lint([])).toBe('')
  })

  test.each(RECIPES)('accepts $title', async ({yaml}) => {
    expect(yaml).toContain(PUBLISHED)
    expect(await lintRecipe(yaml)).toBe('')
  })

  test('would notice an input that action.yml lacks', async () => {
    expect(await lintRecipe(`- uses: ${PUBLISHED}\n  with: {chart: web}`)).toContain('input "chart" is not defined')
  })
})
