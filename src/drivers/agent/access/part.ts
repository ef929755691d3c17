import { usageFailure } from '../../../terminal/failure.ts';
import type { Backend } from '../../loop/backend.ts';
import type { Surroundings } from '../../loop/serve.ts';
import { findAccount, findEntry } from '../accounts.ts';
import type { Exemptions } from '../exemptions.ts';
import { Access } from './access.ts';
import type { AccessFlags } from './flags.ts';
import { linuxHost } from './host.ts';

const EVICTION_POLL_MS = 500;

/** A misspelt name would leave the real one unprotected. */
async function requireKnown({ exemptUser = [], exemptGroup = [] }: AccessFlags): Promise<void> {
  for (const name of exemptUser) {
    if (!(await findAccount(name)))
      throw usageFailure(
        `--exempt-user: this host has no account ${JSON.stringify(name)}; check its spelling`,
      );
  }
  for (const name of exemptGroup) {
    if ((await findEntry('group', name)).length === 0)
      throw usageFailure(
        `--exempt-group: this host has no group ${JSON.stringify(name)}; check its spelling`,
      );
  }
}

/** The side of the agent that handles leases. */
export function accessPart(
  flags: AccessFlags,
  exemptions: Exemptions,
  { stateDir, isDryRun, log }: Surroundings,
  jobsFolder: string,
): Pick<Backend, 'enforce' | 'watch'> {
  const { enforce: isEnforcing = false } = flags;
  if (isEnforcing && !isDryRun && exemptions.agentUid !== 0)
    throw usageFailure('--enforce: only root can end other accounts’ processes; run the agent as root');
  const access = new Access({
    host: linuxHost(exemptions, jobsFolder),
    stateDir,
    isEnforcing,
    exemptions,
    log,
  });
  return {
    enforce: (pass) => access.enforce(pass),
    async watch(wake, signal) {
      await requireKnown(flags);
      if (!isEnforcing)
        log('info', 'Only observing leases: nobody is locked out or ended until --enforce is given');
      const timer = setInterval(() => access.isEvicting && wake(), EVICTION_POLL_MS);
      signal.addEventListener('abort', () => clearInterval(timer));
    },
  };
}
