import {afterAll, beforeAll, expect, test} from '@jest/globals'
import {rmSync} from 'node:fs'
import {setTimeout as sleep} from 'node:timers/promises'
import {WANTED} from '../../fixtures/common.js'
import {releasePullRequest} from '../../lab/action/events.js'
import {describeWithTools} from '../../lab/describe-with-tools.js'
import {startGitHub} from '../../lab/github.js'
import {fluxKinds} from '../../lab/kinds.js'
import {kubeconfigText} from '../../lab/kubeconfig.js'
import {OIDC_USER, startOidcIssuer, type OidcIssuer} from '../../lab/oidc-issuer.js'
import {scratchFolder} from '../../lab/paths.js'
import {startProcess} from '../../lab/processes.js'
import {CONTROL_PLANE_TOOLS, START_TIMEOUT_MS, startControlPlane} from '../../lab/real/control-plane.js'
import {grant} from '../../lab/real/rbac.js'
import {RestClient} from '../../lab/rest-client.js'
import {RealBackend} from '../../lab/scenario/real-backend.js'
import {expectEnding, SCENARIO_TIMEOUT_MS} from '../../lab/scenario/verify.js'
import {tale, World} from '../../lab/scenario/world.js'
import {until} from '../../lab/until.js'
import {awaitingUpgrade, CLI_BUNDLE, laptop, releaseFlags} from './parts.js'

const AUDIENCE = 'staging.example.com'
// A token this short is renewed halfway through its life.
const SHORT_LIFE_SECONDS = 50

const claimsOf = (token: string) => JSON.parse(Buffer.from(token.split('.')[1], 'base64url').toString())
const withoutSecret = ({staging}: World) => kubeconfigText({...staging.context, user: {}})

describeWithTools(CONTROL_PLANE_TOOLS, "on a real API server that trusts the job's issuer", () => {
  let issuer: OidcIssuer
  let backend: RealBackend
  let folder: string
  beforeAll(async () => {
    folder = scratchFolder('oidc')
    issuer = await startOidcIssuer()
    const plane = await startControlPlane({crds: fluxKinds(), apiServerFlags: issuer.apiServerFlags(folder, AUDIENCE)})
    backend = new RealBackend(plane)
    await grant(plane.api, OIDC_USER, [{verbs: ['get', 'list', 'watch']}])
    // The server fetches the issuer's keys in the background.
    const job = new RestClient(plane.url, plane.authority.cert, issuer.mint(AUDIENCE))
    await until('the issuer to be trusted', () => job.request('GET', '/api').catch(() => false), {pollMs: 200})
    job.close()
  }, START_TIMEOUT_MS)
  afterAll(async () => {
    await Promise.all([backend?.stop(), issuer?.stop()])
    rmSync(folder, {recursive: true, force: true})
  })

  /** One at a time, since they share the issuer. */
  function scenario(title: string, tell: (world: World) => Promise<void>): void {
    const body = async () => {
      issuer.minted.length = issuer.nextClaims.length = 0
      const world = new World(await startGitHub())
      releasePullRequest(world.github, WANTED)
      await world.play(tale(title, tell), [backend])
    }
    test(title, body, SCENARIO_TIMEOUT_MS)
  }
  const start = (world: World, audience = AUDIENCE, env: Record<string, string> = issuer.env) =>
    world.start({kubeconfig: withoutSecret(world), 'oidc-audience': audience}, {env})

  scenario('renews the token before it expires, and shows none', async world => {
    const upgrade = await awaitingUpgrade(world, world.staging)
    const exp = Math.floor(Date.now() / 1000) + SHORT_LIFE_SECONDS
    issuer.nextClaims.push({exp})
    const run = start(world)
    await run.untilLogged('progressing')
    await sleep((exp * 1000 - Date.now()) / 2 + 500)
    await upgrade.succeed()
    const result = await run.finished

    expectEnding(result, 'rolled_out')
    expect(issuer.minted).toHaveLength(2)
    expect(claimsOf(issuer.minted[1]).iat).toBeLessThan(exp)
    const secrets = [...issuer.minted, issuer.env.ACTIONS_ID_TOKEN_REQUEST_TOKEN]
    expect(result.masks).toEqual(expect.arrayContaining(secrets))
    const said = JSON.stringify([result.log, result.summary, result.outputs, world.github.requests])
    for (const secret of secrets) expect(said).not.toContain(secret)
  })

  scenario('mints another token after a 401', async world => {
    await (await awaitingUpgrade(world, world.staging)).succeed()
    issuer.nextClaims.push({aud: 'refused.example.com'})
    expectEnding(await start(world).finished, 'rolled_out')
    expect(issuer.minted).toHaveLength(2)
  })

  scenario('an audience that the cluster refuses is auth_required', async world => {
    const result = await start(world, 'other.example.com').finished
    expectEnding(result, 'auth_required')
    expect(result.outputs.reason).toContain('other.example.com')
  })

  scenario('a job without the permission is told which to add', async world => {
    const result = await start(world, AUDIENCE, {}).finished
    expectEnding(result, 'usage')
    expect(result.outputs.reason).toContain('id-token: write')
  })

  scenario('the command line uses the token too, and prints none', async world => {
    await (await awaitingUpgrade(world, world.staging)).succeed()
    const {cwd, env} = laptop(world)
    const flags = [...releaseFlags(world), '--oidc-audience', AUDIENCE, '--kubeconfig', withoutSecret(world)]
    const cli = startProcess(process.execPath, [CLI_BUNDLE, ...flags], {cwd, env: {...env, ...issuer.env}})
    expect(JSON.parse((await cli.finished).stdout).verdict).toBe('rolled_out')
    expect(issuer.minted).toHaveLength(1)
    expect(cli.output()).not.toContain(issuer.minted[0])
  })
})
