import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { KubeConfig } from '@kubernetes/client-node';
import { usageFailure } from '../../terminal/failure.ts';
import type { Environment } from '../../terminal/terminal.ts';
import { messageOf } from '../loop/backend.ts';
import type { DriverFlags } from '../loop/flags.ts';

function readKubeconfig(path: string): KubeConfig {
  const config = new KubeConfig();
  try {
    config.loadFromFile(path);
  } catch (error) {
    // A YAML error goes on to quote the file, which holds secrets.
    throw usageFailure(`Cannot read the kubeconfig ${path}: ${messageOf(error).split('\n')[0]}`);
  }
  return config;
}

/**
 * Finds the kubeconfig. The library's own search is not used, because it falls back to localhost:8080, and a
 * driver that evicts pods must never reach a cluster by accident.
 */
function findKubeconfig(env: Environment, chosen: string | undefined): KubeConfig {
  const paths = chosen === undefined ? (env.KUBECONFIG ?? '').split(delimiter).filter(Boolean) : [chosen];
  const [first, ...others] = paths.map(readKubeconfig);
  if (first) {
    for (const other of others) first.mergeConfig(other, Boolean(first.currentContext));
    return first;
  }
  if (env.KUBERNETES_SERVICE_HOST) {
    const config = new KubeConfig();
    config.loadFromCluster();
    return config;
  }
  const usual = env.HOME && join(env.HOME, '.kube', 'config');
  if (usual && existsSync(usual)) return readKubeconfig(usual);
  throw usageFailure(
    'Found no Kubernetes configuration; give --kubeconfig FILE, set KUBECONFIG, or run the driver in a pod',
  );
}

export function loadKubeconfig(env: Environment, { kubeconfig, context }: KubernetesFlags): KubeConfig {
  const config = findKubeconfig(env, kubeconfig);
  if (context !== undefined) config.setCurrentContext(context);
  if (config.getCurrentCluster()?.server) return config;
  const which = config.currentContext ? `context "${config.currentContext}"` : 'current context';
  const known = config.contexts.map(({ name }) => name).join(', ') || 'none';
  throw usageFailure(`The kubeconfig has no ${which} with a cluster; give --context NAME (it has: ${known})`);
}

export interface KubernetesFlags extends DriverFlags {
  readonly kubeconfig?: string;
  readonly context?: string;
  readonly nodeSelector?: string;
  readonly gpuRuntimeClass?: string;
}
