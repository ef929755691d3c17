// The `leasehold agent` and `leasehold driver` commands. Each loads its back end only when it runs, so
// that other commands start fast.
import type { Command } from 'commander';
import {
  examples,
  flag,
  labelFlag,
  once,
  oneOf,
  parseTypedDuration,
  withFlags,
  words,
} from '../terminal/flags.ts';
import type { Terminal } from '../terminal/terminal.ts';
import { type DriverFlags, driverFlags } from './loop/flags.ts';
import { openStackFlags } from './openstack/flags.ts';
import type { SlurmOptions } from './slurm/backend.ts';

function addInstallCommands(agent: Command, terminal: Terminal): void {
  // An install starts the agent with the flags as they were typed, whichever flags the agent has.
  const typed: string[] = [];
  for (const option of agent.options.filter(({ long }) => long !== '--dry-run'))
    agent.on(`option:${option.name()}`, (value?: string) =>
      typed.push(`--${option.name()}`, ...(value === undefined ? [] : [value])),
    );
  agent
    .command('install')
    .summary('set this host up: the agent’s service, sshd and confinement')
    .description(
      'Set this host up, check each part, and undo it all if a check fails. The agent is started with the flags that you give here. Whoever runs it can always log in.',
    )
    .addHelpText(
      'after',
      examples(
        '# On a new host, paste the line that this prints:',
        'leasehold tokens create --driver lab',
        '# Later, to change the flags:',
        'sudo leasehold agent install --enforce --make-accounts --dry-run',
      ),
    )
    .action(async (_, command: Command) => {
      await (await import('./agent/install/install.ts')).installAgent(terminal, command, typed);
    });
  agent
    .command('uninstall')
    .description('remove all that install wrote, and let everyone log in as before')
    .addHelpText('after', examples('sudo leasehold agent uninstall --dry-run'))
    .action(async (_, command: Command) => {
      await (await import('./agent/install/install.ts')).uninstallAgent(terminal, command, typed);
    });
}

export function addAgentCommand(program: Command, terminal: Terminal): void {
  const agent = withFlags(
    program.commandsGroup('Enforce leases:').command('agent'),
    flag('--name <name>', 'the name of this host in the calendar (default: its short host name)'),
    labelFlag(),
    flag(
      '--enforce',
      'let only holders log in, confine them, and end their processes afterwards (default: only observe)',
    ),
    flag(
      '--exempt-user <account>',
      'never lock out this account, end its processes, or run jobs as it (repeatable)',
      words,
    ),
    flag('--exempt-group <group>', 'the same for a group, as for leasehold-exempt (repeatable)', words),
    flag(
      '--fetch-time <duration>',
      'how long after a lease or shell one can still log in, with no GPU (default: 1h where logins are confined)',
      once(parseTypedDuration),
    ),
    flag('--make-accounts', 'make the accounts that leases and jobs name, with the same uid on every host'),
    ...driverFlags(),
  )
    .description('register this Linux host, and enforce its leases and run its jobs')
    .addHelpText(
      'after',
      examples('leasehold agent --dry-run', 'leasehold agent --name gpu-01 --label rack=r1'),
    )
    .action(async (_, command: Command) => {
      await (await import('./agent/backend.ts')).runAgent(command.optsWithGlobals(), terminal);
    });
  addInstallCommands(agent, terminal);
}

const DEFAULT_LEAD_SECONDS = 300;
const DEFAULT_GRACE_SECONDS = 30;

function addKubernetesDriver(driver: Command, terminal: Terminal): void {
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
    flag('--gpu-runtime-class <name>', 'the RuntimeClass of jobs that have an NVIDIA GPU'),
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
      const flags = command.optsWithGlobals();
      const timing = {
        leadSeconds: flags.lead ?? DEFAULT_LEAD_SECONDS,
        graceSeconds: flags.grace ?? DEFAULT_GRACE_SECONDS,
      };
      await (await import('./kubernetes/backend.ts')).runKubernetes(terminal, flags, timing);
    });
}

type SlurmFlags = DriverFlags & Partial<Pick<SlurmOptions, 'holder' | 'outsiders'>>;

async function runSlurmDriver(terminal: Terminal, flags: SlurmFlags): Promise<void> {
  const [{ serveDriver }, { openSlurm }] = await Promise.all([
    import('./loop/serve.ts'),
    import('./slurm/backend.ts'),
  ]);
  const { holder = 'login', outsiders = 'requeue' } = flags;
  await serveDriver(terminal, 'slurm', flags, (context) =>
    openSlurm(terminal.env, context, { holder, outsiders }),
  );
}

function addSlurmDriver(driver: Command, terminal: Terminal): void {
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

function addOpenStackDriver(driver: Command, terminal: Terminal): void {
  withFlags(driver.command('openstack'), ...openStackFlags(), ...driverFlags())
    .description('offer a cloud’s hosts, keep leased ones for their project, and run jobs as servers')
    .addHelpText(
      'after',
      examples(
        'leasehold driver openstack --os-cloud admin --check',
        'leasehold driver openstack --os-cloud admin --enforce',
      ),
    )
    .action(async (_, command: Command) => {
      await (await import('./openstack/command.ts')).runOpenStack(terminal, command.optsWithGlobals());
    });
}

export function addDriverCommand(program: Command, terminal: Terminal): void {
  const driver = program
    .commandsGroup('Enforce leases:')
    .command('driver')
    .description('enforce leases on a cluster');
  addKubernetesDriver(driver, terminal);
  addOpenStackDriver(driver, terminal);
  addSlurmDriver(driver, terminal);
}
