import {app} from './app.js'
import {helmRelease} from './helm-release/helm-release.js'
import type {DeployerKind} from './kind.js'

export const DEPLOYER_KINDS: readonly DeployerKind[] = [helmRelease, app]
