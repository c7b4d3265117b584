import {app} from './app.js'
import {application} from './argo-cd/application.js'
import {helmRelease} from './helm-release/helm-release.js'
import type {DeployerKind} from './kind.js'
import {kustomization} from './kustomization/kustomization.js'

export const DEPLOYER_KINDS: readonly DeployerKind[] = [helmRelease, app, application, kustomization]
