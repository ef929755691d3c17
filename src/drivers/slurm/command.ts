import type { Command } from 'commander';
import { examples, flag, once, oneOf, withFlags } from '../../terminal/flags.ts';
import type { Terminal } from '../../terminal/terminal.ts';
import { type DriverFlags, driverFlags } from '../loop/flags.ts';
import type { SlurmOptions } from './backend.ts';

type Flags = DriverFlags & Partial<Pick<SlurmOptions, 'holder' | 'outsiders'>>;

async function runSlurmDriver(terminal: Terminal, flags: Flags): Promise<void> {
  const [{ serveDriver }, { openSlurm }] = await Promise.all([
    import('../loop/serve.ts'),
    import('./open.ts'),
  ]);
  const { holder = 'login', outsiders = 'requeue' } = flags;
  await serveDriver(terminal, 'slurm', flags, (surroundings) =>
    openSlurm(terminal.env, surroundings, { holder, outsiders }),
  );
}

export function addSlurmDriver(driver: Command, terminal: Terminal): void {
  const command = driver
    .command('slurm')
    .summary('mirror leases as Slurm reservations')
    .description(
      'Mirror leases as Slurm reservations, and take nodes and their state from Slurm. Run it with a driver’s token, as root or SlurmUser, where scontrol works.',
    );
  withFlags(
    command,
    flag(
      '--holder <kind>',
      'reserve for the user’s login (default), or for the Slurm account named like the project: login or account',
      once(oneOf(['login', 'account'])),
    ),
    flag(
      '--outsiders <action>',
      'for others’ jobs that still run at a lease’s start: requeue (default) or wait',
      once(oneOf(['requeue', 'wait'])),
    ),
    ...driverFlags(),
  )
    .addHelpText(
      'after',
      examples('leasehold driver slurm --dry-run', 'leasehold driver slurm --holder account'),
    )
    .action(() => runSlurmDriver(terminal, command.optsWithGlobals()));
}
