import {MERGE, Scene} from './harness.js'

let scene: Scene
beforeEach(() => {
  scene = new Scene()
  scene.github.addWorkflowRun({sha: MERGE, name: 'Release', status: 'in_progress'})
})

test.each([
  ['a version', {version: '1.2.3'}, {}, {tag: '', sha: ''}],
  ["the event's tag", {}, {tag: 'v1.2.3'}, {tag: 'v1.2.3', sha: MERGE}],
  ["a tag that is not the event's", {version: 'v1.0.0'}, {tag: 'v1.2.3'}, {tag: 'v1.0.0', sha: ''}],
  ['workloads alone', {workloads: 'deploy/a/b'}, {}, {tag: '', sha: ''}],
  ['a full revision', {revision: MERGE}, {}, {sha: MERGE}]
])('%s needs no request', async (_name, inputs, event, known) => {
  const {report, timeline} = await scene.start(inputs, event)
  expect(report).toMatchObject({verdict: 'not_applicable', artifacts: [], ...known})
  expect([scene.github.requests, scene.progress, timeline]).toEqual([[], [], []])
})

test.each([MERGE.slice(0, 8), 'main'])('the revision %s is resolved', async revision => {
  scene.github.branches.set('main', MERGE)
  expect(await scene.finish({revision})).toMatchObject({report: {verdict: 'available'}, targets: [{commit: MERGE}]})
})

test('an unknown revision is usage', async () => {
  const {report} = await scene.finish({revision: 'mian'})
  expect(report).toMatchObject({verdict: 'usage', reason: expect.stringMatching(/^revision: is no commit/)})
})

test("an hour's wait ends on time and spends next to none of the rate limit", async () => {
  const {report} = await scene.finish()
  expect(report).toMatchObject({verdict: 'timeout', reason: expect.stringMatching(/^release-timeout \(1h\).*Release/)})
  expect(scene.seconds).toBe(3600)
  const looks = scene.github.requests.filter(({path}) => path.includes('matching-refs'))
  expect(looks.length).toBeLessThan(150)
  expect(looks.filter(({status}) => status !== 304)).toHaveLength(1)
})

test('the last look is at the deadline', async () => {
  scene.at(11.9, () => scene.github.addTag('v1.2.3', MERGE))
  expect((await scene.finish({'release-timeout': '12s'})).report.verdict).toBe('available')
})

test('without actions: read it warns once and waits for the tag', async () => {
  scene.github.permissions.actions = 'none'
  scene.at(900, () => scene.github.addTag('v1.2.3', MERGE))
  const {report, warnings} = await scene.finish()
  expect(report.verdict).toBe('available')
  expect(warnings).toEqual([expect.stringContaining('`actions: read`')])
})

test.each([
  ['a refused token', {status: 401, message: 'Bad credentials'}, 'auth_required', 'github-token', 0],
  ['no permission', {status: 403, message: 'Resource not accessible'}, 'usage', '`contents: read`', 0],
  ['an outage from the start', {status: 502}, 'remote_error', 'GitHub answered 502', 70],
  ['silence from the start', {hang: true}, 'remote_error', 'did not answer', 80]
])('%s', async (_name, fault, verdict, words, latest) => {
  scene.github.misbehave(fault)
  expect((await scene.finish()).report).toMatchObject({verdict, reason: expect.stringContaining(words)})
  expect(scene.seconds).toBeLessThanOrEqual(latest)
})

test('a later outage is sat out', async () => {
  scene.at(20, () => scene.at(600, scene.github.misbehave({status: 503})))
  scene.at(100, () => scene.github.addTag('v1.2.3', MERGE))
  expect((await scene.finish()).report.verdict).toBe('available')
})

test('an outage that lasts to the deadline is remote_error', async () => {
  scene.at(20, () => scene.github.misbehave({status: 503}))
  expect((await scene.finish({'release-timeout': '10m'})).report.verdict).toBe('remote_error')
  expect(scene.seconds).toBe(600)
})

test('a rate limit is obeyed, however long', async () => {
  scene.github.rateLimit('primary', 900)
  scene.github.addTag('v1.2.3', MERGE)
  expect((await scene.finish()).report.verdict).toBe('available')
  expect([scene.seconds, scene.github.requests.length]).toEqual([900, 2])
})

test.each([
  ['a pause', () => undefined],
  ['a request', () => scene.github.misbehave({hang: true})]
])('cancelling in %s ends it at once', async (_name, arrange) => {
  arrange()
  scene.at(2, () => scene.job.abort())
  expect((await scene.finish()).report.verdict).toBe('cancelled')
  expect([scene.seconds, scene.clock.pending]).toEqual([2, 0])
})
