// A real node: containerd and a kubelet, with the scheduler and every controller of kube-controller-manager.
import {existsSync} from 'node:fs'
import {tool} from '../tools.js'
import type {Daemons} from './daemons.js'
import {NODE_ADDRESS, NODE_NAME} from './isolation.js'

export const NODE_TOOLS = ['containerd', 'runc', 'kubelet', 'kube-scheduler']

const SOCKET = '/run/containerd/containerd.sock'

export async function startNode(daemons: Daemons, sandboxImage: string): Promise<void> {
  const kubeconfig = `--kubeconfig=${daemons.plane.kubeconfigPath}`
  const alone = [kubeconfig, '--leader-elect=false', '--secure-port=0']
  daemons.start('kube-scheduler', [tool('kube-scheduler'), ...alone])
  daemons.start('kube-controller-manager', [
    ...[tool('kube-controller-manager'), ...alone, '--kube-api-qps=200', '--kube-api-burst=400'],
    // On a busy machine the kubelet may miss a heartbeat, which would make every pod unready.
    '--node-monitor-grace-period=10m',
    `--flex-volume-plugin-dir=${daemons.folder('plugins')}`
  ])

  daemons.start('containerd', [tool('containerd'), '--config', containerdConfig(daemons, sandboxImage)])
  await daemons.until('containerd to listen', () => existsSync(SOCKET))
  const flags = [kubeconfig, `--node-ip=${NODE_ADDRESS}`, `--config=${kubeletConfig(daemons)}`]
  // In a user namespace, it accepts that it may not change the kernel's settings.
  daemons.start('kubelet', ['unshare', '--user', '--map-root-user', tool('kubelet'), ...flags])

  await daemons.until('the node to be ready', async () => {
    const node = await daemons.plane.api.get({apiVersion: 'v1', kind: 'Node', metadata: {name: NODE_NAME}})
    const isReady = node?.status.conditions?.some((each: any) => each.type === 'Ready' && each.status === 'True')
    return isReady && !node?.spec.taints
  })
}

function containerdConfig(daemons: Daemons, sandboxImage: string): string {
  // Pods use the host's network, so this only has to exist.
  daemons.file('cni', 'loopback.conf', {cniVersion: '0.3.1', name: 'loopback', type: 'loopback'})
  const snapshotters = ['aufs', 'btrfs', 'devmapper', 'zfs'].map(name => `io.containerd.snapshotter.v1.${name}`)
  const lines = [
    'version = 2',
    // `opt` would make a folder in the machine's /opt.
    `disabled_plugins = ${JSON.stringify(['io.containerd.internal.v1.opt', ...snapshotters])}`,
    '[plugins."io.containerd.grpc.v1.cri"]',
    `sandbox_image = "${sandboxImage}"`,
    ...['restrict_oom_score_adj', 'disable_apparmor', 'disable_hugetlb_controller'].map(name => `${name} = true`),
    `cni.conf_dir = "${daemons.folder('cni')}"`,
    `cni.bin_dir = "${daemons.folder('cni')}"`
  ]
  return daemons.file('containerd', 'config.toml', lines.join('\n'))
}

function kubeletConfig(daemons: Daemons): string {
  return daemons.file('kubelet', 'config.json', {
    apiVersion: 'kubelet.config.k8s.io/v1beta1',
    kind: 'KubeletConfiguration',
    address: NODE_ADDRESS,
    authentication: {anonymous: {enabled: true}, webhook: {enabled: false}},
    authorization: {mode: 'AlwaysAllow'},
    featureGates: {KubeletInUserNamespace: true},
    volumePluginDir: daemons.folder('plugins'),
    // It is a guest on this machine: it manages no memory, disk, name server or firewall.
    ...{cgroupDriver: 'cgroupfs', cgroupsPerQOS: false, enforceNodeAllocatable: [], failCgroupV1: false},
    ...{failSwapOn: false, oomScoreAdj: 0, resolvConf: '', makeIPTablesUtilChains: false},
    evictionHard: {'memory.available': '0%', 'nodefs.available': '0%', 'imagefs.available': '0%'},
    imageGCHighThresholdPercent: 100,
    // Scenarios that run side by side must not queue behind each other.
    ...{serializeImagePulls: false, registryPullQPS: 0}
  })
}
