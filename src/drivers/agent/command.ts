import type { Command } from 'commander';
import type { LabelValue } from '../../model/values/selectors.ts';
import { examples, flag, labelFlag, withFlags } from '../../terminal/flags.ts';
import type { Terminal } from '../../terminal/terminal.ts';
import { type DriverFlags, driverFlags } from '../loop/flags.ts';
import { type AccessFlags, accessFlags } from './access/flags.ts';

export interface AgentFlags extends DriverFlags, AccessFlags {
  readonly name?: string;
  readonly label?: readonly (readonly [key: string, value: LabelValue])[];
}

/** The command loads the agent when it runs, so that the others start fast. */
export function addAgentCommand(program: Command, terminal: Terminal): void {
  withFlags(
    program.commandsGroup('Enforce leases:').command('agent'),
    flag('--name <name>', 'the name of this host in the calendar (default: its short host name)'),
    labelFlag(),
    ...accessFlags(),
    ...driverFlags(),
  )
    .description('register this Linux host, and enforce its leases and run its jobs')
    .addHelpText(
      'after',
      examples('leasehold agent --dry-run', 'leasehold agent --name gpu-01 --label rack=r1'),
    )
    .action(async (_, command: Command) => {
      await (await import('./backend.ts')).runAgent(command.optsWithGlobals(), terminal);
    });
}
