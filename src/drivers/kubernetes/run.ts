import type { Terminal } from '../../terminal/terminal.ts';
import { serveDriver } from '../loop/serve.ts';
import { KubernetesBackend } from './backend.ts';
import { Cluster } from './cluster.ts';
import { DEFAULT_GRACE_SECONDS, DEFAULT_LEAD_SECONDS, type KubernetesFlags } from './command.ts';
import { loadKubeconfig } from './kubeconfig.ts';
import { LogShipper } from './logs.ts';

export async function runKubernetes(terminal: Terminal, flags: KubernetesFlags): Promise<void> {
  const cluster = new Cluster(loadKubeconfig(terminal.env, flags), flags.nodeSelector);
  const timing = {
    leadSeconds: flags.lead ?? DEFAULT_LEAD_SECONDS,
    graceSeconds: flags.grace ?? DEFAULT_GRACE_SECONDS,
  };
  await serveDriver(
    terminal,
    'kubernetes',
    flags,
    ({ client, log }) => new KubernetesBackend(cluster, timing, new LogShipper(client, log)),
  );
}
