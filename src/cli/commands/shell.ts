// `leasehold shell` and `leasehold ssh`: a terminal on borrowed capacity, and one in a lease.
import type { Command } from 'commander';
import { isTransient } from '../../client/errors.ts';
import type { Allocation, Job, Lease } from '../../client/index.ts';
import { isOpenLease } from '../../model/lease-status.ts';
import { EXIT, Exit, Failure } from '../../terminal/failure.ts';
import { duration, flag, once } from '../../terminal/flags.ts';
import type { Terminal } from '../../terminal/terminal.ts';
import { commandAdder } from '../command-tree.ts';
import { shortId, titleOf } from '../display/values.ts';
import { projectFlag } from '../flags/holding.ts';
import { demandFlags, demandFrom } from '../flags/reservation.ts';
import { isOver, statusLine } from '../follow-job.ts';
import { findLease } from '../lookup.ts';
import type { Session } from '../session.ts';
import { destinationOf, ownLogin, runSsh, type SshFlags, sshFlags } from '../ssh.ts';
import { type SubmitFlags, selectorForWork } from './jobs-submit.ts';
import { waitForLease } from './leases-wait.ts';

const POLL_SECONDS = 1;
/** A shell whose command was killed, or whose laptop was shut, gives its capacity back after this long. */
const RENEW_WITHIN = 'PT10M';
const RENEW_EVERY_MS = 60_000;
const GIVE_BACK_WITHIN_MS = 10_000;

type ShellFlags = SubmitFlags & SshFlags;

export function addShellCommands(program: Command, terminal: Terminal): void {
  const add = commandAdder(program, terminal);
  add({
    usage: 'shell [command...]',
    description: 'borrow idle capacity, and open a terminal on it',
    flags: [
      ...demandFlags().filter(({ long }) => long !== '--count'),
      flag('--lease <lease>', 'take it from this lease of your project, and be safe until its end'),
      flag('-f, --for <duration>', 'the most it will last, which helps it into gaps', once(duration)),
      flag('--notice <duration>', 'the warning you get before a reclaim (default: 2m)', once(duration)),
      flag('--min-run <duration>', 'how long it is safe from a reclaim', once(duration)),
      flag('--name <name>', 'a name to call it by in other commands'),
      projectFlag(),
      ...sshFlags(),
    ],
    notes:
      'Logging out gives the capacity back, and ends what you left running. If a lease needs it first,\nyour terminal is warned.',
    examples: [
      'leasehold shell --gpus 1',
      'leasehold shell --gpus 1 --for 2h --forward 8888 -- jupyter lab --no-browser',
    ],
    run: shell,
  });
  add({
    usage: 'ssh <lease> [command...]',
    description: 'log in to a lease’s host',
    flags: [flag('--host <name>', 'which of its hosts (default: the first)'), ...sshFlags()],
    notes:
      'It waits for a lease that has not started. For a while after the end you can still log in, with\nno GPU, to fetch results.',
    examples: ['leasehold ssh pretrain', 'leasehold ssh pretrain --host gpu02 --forward 8888'],
    run: enterLease,
  });
}

async function submitShell(session: Session, flags: ShellFlags): Promise<Job> {
  const { name, project, notice, minRun } = flags;
  return session.client.jobs.create({
    ...demandFrom(flags),
    where: await selectorForWork(session, {}, flags.where),
    lease: flags.lease === undefined ? undefined : (await findLease(session, flags.lease)).id,
    duration: flags.for,
    name,
    project,
    notice,
    minRun,
    shell: true,
    renewWithin: RENEW_WITHIN,
  });
}

/**
 * Returns the job once its host lets its user in. Trying ssh until it works would ask for a second factor each
 * time, and could get the address banned.
 */
async function awaitReady(session: Session, first: Job, interrupted: AbortSignal): Promise<Job> {
  const { client, terminal, clock, hint } = session;
  let [job, said] = [first, ''];
  for (;;) {
    if (interrupted.aborted) throw new Exit(EXIT.interrupted);
    if (isOver(job)) throw new Failure('conflict', statusLine(job, clock));
    if (said !== `${job.status} ${job.reason}`) hint(statusLine(job, clock));
    said = `${job.status} ${job.reason}`;
    if (job.ready) return job;
    await terminal.sleep(POLL_SECONDS);
    job = await client.jobs
      .get(job.id)
      .catch((error: unknown) => (isTransient(error) ? job : Promise.reject(error)));
  }
}

/** Ends the job. If it has ended already, as after a reclaim, this says why. */
async function giveBack({ client, clock, hint }: Session, { id }: Job, wasUsed: boolean): Promise<void> {
  const options = { signal: AbortSignal.timeout(GIVE_BACK_WITHIN_MS) };
  try {
    const job = await client.jobs.get(id, options);
    if (isOver(job)) return wasUsed ? hint(statusLine(job, clock)) : undefined;
    if (wasUsed && job.allocations.length > 0) await client.jobs.finish(id, options);
    else await client.jobs.delete(id, options);
    hint('The capacity is given back.');
  } catch (error) {
    hint(
      `${(error as Error).message}\nThe shell ends by itself within 10 minutes, or with: leasehold jobs cancel ${shortId(id)}`,
    );
  }
}

async function shell(session: Session, command: string[], flags: ShellFlags): Promise<void> {
  const { terminal, client, hint, json, print } = session;
  // Ctrl-C is caught before the job is created, so that an early one leaves no job behind.
  const interrupted = terminal.catchInterrupt();
  const submitted = await submitShell(session, flags);
  // A renewal that fails is made up for by the next, and nothing may be printed over the person's session.
  const renewing = setInterval(() => client.jobs.renew(submitted.id).catch(() => {}), RENEW_EVERY_MS);
  let wasUsed = false;
  try {
    const login = await ownLogin(session, submitted.project);
    const job = await awaitReady(session, submitted, interrupted);
    if (json) print(job, () => []);
    const destination = await destinationOf(session, login, job.allocations[0]?.provider ?? '');
    hint(`For another terminal, or to fetch results afterwards: ssh ${destination}`);
    const code = await runSsh(
      session,
      { ...flags, destination, shares: job.allocations, command },
      interrupted,
    );
    wasUsed = true;
    throw new Exit(code);
  } finally {
    clearInterval(renewing);
    await giveBack(session, submitted, wasUsed);
  }
}

/** Returns the copies that a lease lets this user into. */
function copiesOf(lease: Lease, user: string | null): Allocation[] {
  const usable = lease.reservations.flatMap(({ allocations }) => allocations.filter(({ role }) => !role));
  const own = usable.filter((copy) => (copy.user ?? lease.user) === user);
  if (own.length > 0) return own.sort((a, b) => Number(Boolean(a.broken)) - Number(Boolean(b.broken)));
  throw usable.length === 0
    ? new Failure('conflict', `Lease ${titleOf(lease)} is ${lease.status}, and has no host.`)
    : new Failure(
        'forbidden',
        `Lease ${titleOf(lease)} lets only its holders in. To work in it, run "leasehold shell --lease ${shortId(lease.id)} --gpus 1".`,
      );
}

async function enterLease(
  session: Session,
  key: string,
  command: string[],
  flags: SshFlags & { readonly host?: string },
): Promise<void> {
  const { client, terminal, clock, hint, json, print } = session;
  const [found, { user }] = await Promise.all([findLease(session, key), client.me()]);
  // Whoever could never get in hears so before any wait.
  copiesOf(found, user);
  const login = await ownLogin(session, found.project);
  const lease = isOpenLease(found) ? await waitForLease(session, found) : found;
  const copies = copiesOf(lease, user);
  const hosts = [...new Set(copies.map(({ provider }) => provider))];
  const [host = ''] = flags.host === undefined ? hosts : [flags.host];
  if (!hosts.includes(host))
    throw new Failure(
      'not-found',
      `--host: you have no ${host} in this lease; choose from ${hosts.join(', ')}`,
    );
  const destination = await destinationOf(session, login, host);
  if (json) print(lease, () => []);
  if (!isOpenLease(lease))
    hint(`The lease is over. ${host} may let you in for a while, with no GPU, to fetch results.`);
  else if (lease.end) hint(`${host} is yours until ${clock.withDistance(lease.end)}.`);
  const shares = isOpenLease(lease) ? copies.filter(({ provider }) => provider === host) : [];
  throw new Exit(
    await runSsh(session, { ...flags, destination, shares, command }, terminal.catchInterrupt()),
  );
}
