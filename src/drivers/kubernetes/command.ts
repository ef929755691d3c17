import type { Command } from 'commander';
import { examples, flag, once, parseTypedDuration, withFlags } from '../../terminal/flags.ts';
import type { Terminal } from '../../terminal/terminal.ts';
import { type DriverFlags, driverFlags } from '../loop/flags.ts';

export const DEFAULT_LEAD_SECONDS = 300;
export const DEFAULT_GRACE_SECONDS = 30;

export interface KubernetesFlags extends DriverFlags {
  readonly kubeconfig?: string;
  readonly context?: string;
  readonly nodeSelector?: string;
  /** In seconds. */
  readonly lead?: number;
  /** In seconds. */
  readonly grace?: number;
}

export function addKubernetesDriver(driver: Command, terminal: Terminal): void {
  withFlags(
    driver.command('kubernetes'),
    flag('--kubeconfig <file>', 'the cluster (default: KUBECONFIG, the pod’s account, or ~/.kube/config)'),
    flag('--context <name>', 'a context of the kubeconfig (default: its current one)'),
    flag('--node-selector <selector>', 'only the nodes that match this Kubernetes label selector'),
    flag(
      '--lead <duration>',
      `how long before a lease its node is closed and cleared (default: ${DEFAULT_LEAD_SECONDS / 60}m)`,
      once(parseTypedDuration),
    ),
    flag(
      '--grace <duration>',
      `the most time to stop for a pod that is overdue (default: ${DEFAULT_GRACE_SECONDS}s)`,
      once(parseTypedDuration),
    ),
    ...driverFlags(),
  )
    .description('offer a cluster’s nodes, keep leased ones for their project, and run jobs as pods')
    .addHelpText(
      'after',
      examples(
        'leasehold driver kubernetes --node-selector pool=gpu --dry-run',
        'leasehold driver kubernetes --kubeconfig driver.yaml --lead 15m',
      ),
    )
    .action(async (_, command: Command) => {
      await (await import('./run.ts')).runKubernetes(terminal, command.optsWithGlobals());
    });
}
