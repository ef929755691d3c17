import { isTransient } from '../../client/errors.ts';
import type { Lease } from '../../client/index.ts';
import { isOpenLease, isTentative, isUsable } from '../../model/lease-status.ts';
import { EXIT, Exit, Failure } from '../../terminal/failure.ts';
import { flag, once, parseTypedDuration } from '../../terminal/flags.ts';
import type { AddCommand } from '../command-tree.ts';
import { shortId, titleOf } from '../display/values.ts';
import { findLease } from '../lookup.ts';
import type { Session } from '../session.ts';

/** A lease can move up at any time, so even one that is days away is read again every so often. */
const POLL_SECONDS = { near: 1, far: 10 };

export function addLeaseWait(add: AddCommand): void {
  add({
    usage: 'wait <lease>',
    description: 'wait until a lease is active',
    flags: [
      flag('--timeout <duration>', 'give up after this long, with exit code 1', once(parseTypedDuration)),
    ],
    notes: 'The exit code is 6 if the lease is over, or is cancelled while this command waits.',
    examples: ['leasehold leases wait pretrain && ./start-training.sh'],
    async run(session: Session, key: string, { timeout }: { timeout?: number }) {
      const lease = await waitForLease(session, await findLease(session, key), timeout);
      session.print(lease, () => `Lease ${titleOf(lease)} is active.`);
    },
  });
}

function waitingLine({ clock }: Session, lease: Lease): string {
  const confirm = isTentative(lease) ? ` It is only held: leasehold leases confirm ${shortId(lease.id)}` : '';
  return `Waiting for ${titleOf(lease)}, which is ${lease.status} and starts ${clock.local(lease.start)}.${confirm}`;
}

/** Returns the lease once it is active. If the server goes away meanwhile, this waits for it too. */
export async function waitForLease(
  session: Session,
  first: Lease,
  timeoutSeconds = Infinity,
): Promise<Lease> {
  const { client, terminal, hint } = session;
  const giveUpAt = terminal.now() + timeoutSeconds;
  let lease = first;
  let line = waitingLine(session, lease);
  let said = '';
  while (!isUsable(lease)) {
    if (!isOpenLease(lease))
      throw new Failure(
        'conflict',
        `Lease ${titleOf(lease)} is ${lease.status}, and will not become active.`,
      );
    const now = terminal.now();
    if (now >= giveUpAt) {
      terminal.err(`Gave up waiting. The lease is still ${lease.status}.`);
      throw new Exit(EXIT.failed);
    }
    if (line !== said) hint(line);
    said = line;
    const untilDue = Math.min(Date.parse(lease.start) / 1000, giveUpAt) - now;
    await terminal.sleep(Math.max(POLL_SECONDS.near, Math.min(POLL_SECONDS.far, untilDue)));
    try {
      lease = await client.leases.get(lease.id);
      line = waitingLine(session, lease);
    } catch (error) {
      if (!isTransient(error)) throw error;
      line = 'Lost the server. Waiting for it.';
    }
  }
  return lease;
}
