import type { Command } from 'commander';
import type { Terminal } from '../terminal/terminal.ts';
import { addKubernetesDriver } from './kubernetes/command.ts';
import { addSlurmDriver } from './slurm/command.ts';

/** Each adds its subcommand, and loads its back end only when it runs. */
const DRIVERS: readonly ((driver: Command, terminal: Terminal) => void)[] = [
  addKubernetesDriver,
  addSlurmDriver,
];

export function addDriverCommand(program: Command, terminal: Terminal): void {
  const driver = program
    .commandsGroup('Enforce leases:')
    .command('driver')
    .description('enforce leases on a cluster');
  for (const add of DRIVERS) add(driver, terminal);
}
