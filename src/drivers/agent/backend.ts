import { hostname } from 'node:os';
import type { LabelValue } from '../../model/values/selectors.ts';
import { providerName } from '../../model/wire/names.ts';
import { usageFailure } from '../../terminal/failure.ts';
import { mapFrom } from '../../terminal/flags.ts';
import type { Terminal } from '../../terminal/terminal.ts';
import { type Backend, settleAll } from '../loop/backend.ts';
import type { DriverFlags } from '../loop/flags.ts';
import { type DriverContext, serveDriver } from '../loop/serve.ts';
import { type AccessFlags, createLeaseEnforcer } from './access/access.ts';
import { linuxHost } from './access/host.ts';
import { withEndedShells } from './access/tenancies.ts';
import { AccountMaker } from './account-maker.ts';
import { exemptionsOf } from './accounts.ts';
import { Confinement } from './confinement/confinement.ts';
import { GpuFinder } from './gpus.ts';
import { describeHost, readTopology } from './inventory.ts';
import { JobRunner, jobsFolderOf } from './jobs/runner.ts';

/** The agent prepares nothing for a lease. It only keeps jobs off the pinned CPUs of one that starts soon. */
const LOOK_AHEAD_SECONDS = 3600;

export interface AgentFlags extends DriverFlags, AccessFlags {
  readonly name?: string;
  readonly makeAccounts?: boolean;
  readonly label?: readonly (readonly [key: string, value: LabelValue])[];
}

/** One half of the agent: jobs or leases. Each is given every grant, and picks its own. */
type Enforcer = Pick<Backend, 'enforce' | 'watch'>;

export function hostName(chosen: string | undefined): string {
  const name = chosen ?? hostname().replace(/\..*/, '');
  const [issue] = providerName.safeParse(name).error?.issues ?? [];
  if (issue) throw usageFailure(`${JSON.stringify(name)} will not do: ${issue.message}; give another --name`);
  return name;
}

function agentBackend(flags: AgentFlags, context: DriverContext): Backend {
  const name = hostName(flags.name);
  const labels = mapFrom(flags.label) ?? {};
  const gpus = new GpuFinder(context);
  const exemptions = exemptionsOf(flags.exemptUser, flags.exemptGroup);
  if (flags.makeAccounts && !context.isDryRun && exemptions.agentUid !== 0)
    throw usageFailure('--make-accounts: only root can make accounts; run the agent as root');
  const accounts = flags.makeAccounts ? new AccountMaker(context.log) : null;
  const host = linuxHost(exemptions, jobsFolderOf(context.stateDir, name), gpus);
  const confinement = new Confinement({ host, gpus, isEnforcing: flags.enforce ?? false, log: context.log });
  const jobs = new JobRunner(name, exemptions, confinement, context);
  const enforcers: Enforcer[] = [
    jobs,
    createLeaseEnforcer(flags, exemptions, context, { host, confinement }),
  ];
  return {
    onlyProvider: name,
    lookAheadSeconds: LOOK_AHEAD_SECONDS,
    inventory: async () => [describeHost(name, labels, await readTopology(), await gpus.find())],
    async enforce(given) {
      const pass = await withEndedShells(given, context.stateDir);
      await accounts?.makeMissing(pass);
      const pinned = await confinement.withLeaseCpus(pass);
      await settleAll(enforcers.map((enforcer) => enforcer.enforce(pinned)));
    },
    async watch(wake, signal) {
      await confinement.start(context.isDryRun);
      for (const enforcer of enforcers) await enforcer.watch?.(wake, signal);
    },
  };
}

export async function runAgent(flags: AgentFlags, terminal: Terminal): Promise<void> {
  if (process.platform !== 'linux') throw usageFailure('The agent runs only on Linux');
  await serveDriver(terminal, 'agent', flags, (context) => agentBackend(flags, context));
}
