import { mkdir, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Grant } from '../../../client/index.ts';
import {
  type Account,
  type Exemptions,
  groupsOf,
  isExempt,
  requireJobAccount,
  UnusableAccount,
} from '../accounts.ts';
import type { Enclosure } from '../confinement/confinement.ts';
import { readProcess } from '../processes.ts';
import { removeCgroup } from './cgroups.ts';
import { makeCheckpointFile, removeCheckpointFile } from './checkpoint.ts';
import { saveArchive } from './folder.ts';
import { spawnKeeper } from './keeper.ts';
import { bootId, type Run, saveRun } from './run-record.ts';
import { scriptOf } from './script.ts';

interface Launch {
  readonly grant: Grant;
  readonly account: Account;
  readonly cpus: readonly number[];
  readonly enclosure: Enclosure;
  readonly folder: string;
  /** The pieces of the archive that the job carries. */
  readonly carried?: AsyncIterable<Buffer> | undefined;
}

function isRoot(): boolean {
  return process.geteuid?.() === 0;
}

/**
 * Returns the account that a job runs as. Exempt accounts, which are services and administrators, run no
 * jobs. An agent that is not root can use only its own account.
 */
export async function accountFor({ login }: Grant, exemptions: Exemptions): Promise<Account> {
  const account = await requireJobAccount(login);
  const quoted = JSON.stringify(login);
  if (account.uid === process.geteuid?.()) return account;
  if (await isExempt(exemptions, account.uid))
    throw new UnusableAccount(
      `The account ${quoted} is a system or exempt account here, and runs no jobs; ask an administrator for an ordinary login`,
    );
  if (isRoot()) return account;
  throw new UnusableAccount(
    `This host’s agent is not root, so it cannot run a job as ${quoted}; ask its administrator to run it as root`,
  );
}

async function setprivCommand(account: Account): Promise<string[]> {
  if (!isRoot()) return [];
  const groups = (await groupsOf(account)).join(',');
  return [
    'setpriv',
    `--reuid=${account.uid}`,
    `--regid=${account.gid}`,
    `--groups=${groups}`,
    '--inh-caps=-all',
  ];
}

/**
 * Starts a job. The keeper is started, then recorded, and only then given the script. So whenever the agent
 * dies, a job either has a record and is never started again, or has none and never ran.
 */
export async function launch(launched: Launch): Promise<Run> {
  const { grant, account, cpus, enclosure, folder, carried } = launched;
  const command = [
    ...enclosure.prefix,
    'taskset',
    '--cpu-list',
    cpus.join(','),
    ...(await setprivCommand(account)),
    '/bin/sh',
    '-s',
  ];
  await mkdir(folder, { recursive: true, mode: 0o700 });
  const checkpointFile = await makeCheckpointFile(account);
  const made = { folder, checkpointFile, cgroup: enclosure.cgroup };
  let child: Awaited<ReturnType<typeof spawnKeeper>> | undefined;
  try {
    const archive = carried && join(dirname(checkpointFile), 'folder.tar.gz');
    if (archive) await saveArchive(archive, carried, account);
    child = await spawnKeeper(folder, account.uid, command);
    const keeper = readProcess(child.pid ?? 0);
    if (!keeper) throw new Error('its keeper ended at once');
    const run = await saveRun({
      ...made,
      grant: grant.id,
      job: grant.job ?? '',
      boot: bootId(),
      keeper: { pid: keeper.pid, startTicks: keeper.startTicks },
      uid: account.uid,
      cpus,
    });
    child.stdin?.end(`\n${scriptOf(grant, { ...enclosure, account, checkpointFile, archive })}`);
    return run;
  } catch (error) {
    child?.stdin?.end();
    await removeRunFiles(made);
    throw error;
  }
}

export async function removeRunFiles(run: Pick<Run, 'folder' | 'checkpointFile' | 'cgroup'>): Promise<void> {
  if (run.cgroup) await removeCgroup(run.cgroup);
  if (run.checkpointFile) await removeCheckpointFile(run.checkpointFile);
  await rm(run.folder, { recursive: true, force: true });
}
