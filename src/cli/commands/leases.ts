import type { Command } from 'commander';
import { collect, type Lease, type LeaseStatus } from '../../client/index.ts';
import {
  isOpenLease,
  isUnfinishedLease,
  isUsable,
  LEASE_STATUSES,
  UNFINISHED_LEASE_STATUSES,
} from '../../model/lease-status.ts';
import { duration, flag, once } from '../../terminal/flags.ts';
import type { Terminal } from '../../terminal/terminal.ts';
import { addGroup, commandAdder } from '../command-tree.ts';
import { leaseColumns, leaseDetails, leaseReport } from '../display/lease.ts';
import { damageLines, waitingLines } from '../display/lease-problems.ts';
import { shortId, titleOf } from '../display/values.ts';
import { entryStatusText, wishText } from '../display/waitlist.ts';
import {
  type HoldingListFlags,
  holdingListFlags,
  holdingQueryFrom,
  type ReasonFlags,
  reasonFlag,
} from '../flags/holding.ts';
import { timeOf } from '../flags/time.ts';
import { findLease } from '../lookup.ts';
import { type ConfirmFlags, confirm, printList, type Session, yesFlag } from '../session.ts';
import { addLeaseEdits, addLeaseExtend } from './leases-edit.ts';
import { addLeasesImport } from './leases-import.ts';
import { addLeaseWait } from './leases-wait.ts';

interface ListFlags extends HoldingListFlags<LeaseStatus> {
  readonly assignedTo?: string;
  readonly from?: string;
  readonly to?: string;
}

export function addLeasesCommand(program: Command, terminal: Terminal): void {
  const description = 'list, extend, change and cancel what is booked';
  const leases = addGroup(
    program,
    'leases',
    description,
    'leasehold leases',
    'leasehold leases extend pretrain --by 2h',
  );
  const add = commandAdder(leases, terminal);
  add({
    usage: 'list',
    aliases: ['ls'],
    description: 'list the leases that are not over',
    flags: [
      ...holdingListFlags(LEASE_STATUSES),
      flag('--assigned-to <user>', 'only those with a copy for this user; your own are found in any project'),
      flag('--from <time>', 'only those that end after this'),
      flag('--to <time>', 'only those that start before this'),
    ],
    examples: ['leasehold leases list --status active', 'leasehold leases list --all --from "7d ago"'],
    run: list,
  });
  add({
    usage: 'show <lease>',
    description: 'show a lease, by its name or the start of its id',
    examples: ['leasehold leases show pretrain', 'leasehold leases show 3f9c --json'],
    run: show,
  });
  addLeaseWait(add);
  addLeasesImport(add);
  addLeaseExtend(add);
  addLeaseEdits(add);
  add({
    usage: 'confirm <lease>',
    description: 'turn a hold into a real lease',
    examples: ['leasehold leases confirm pretrain'],
    run: acting('confirm', 'Confirmed'),
  });
  add({
    usage: 'renew <lease>',
    description: 'keep alive a lease that was booked with --renew-within',
    examples: ['leasehold leases renew notebook'],
    run: acting('renew', 'Renewed'),
  });
  add({
    usage: 'cancel <lease>',
    aliases: ['release', 'rm'],
    description: 'cancel a lease, or end it if it has started',
    flags: [
      flag(
        '--grace <duration>',
        'end an active lease this much later, so that its jobs get notice',
        once(duration),
      ),
      reasonFlag(),
      yesFlag(),
    ],
    examples: [
      'leasehold leases cancel pretrain',
      'leasehold leases cancel pretrain --grace 10m --reason "cooling failed"',
    ],
    run: cancel,
  });
}

async function list(session: Session, flags: ListFlags): Promise<void> {
  const { client, clock } = session;
  const from = timeOf('--from', flags.from, clock);
  const to = timeOf('--to', flags.to, clock, from?.seconds);
  const query = {
    ...holdingQueryFrom(flags, UNFINISHED_LEASE_STATUSES),
    from: from?.text,
    to: to?.text,
    assignedTo: flags.assignedTo,
  };
  const more = flags.all || flags.status ? '' : ', and --all shows those that are over';
  const whenEmpty = `No leases found. "leasehold book" makes one${more}.`;
  await printList(session, client.leases.all(query), () => leaseColumns(clock), whenEmpty);
}

async function waitingChangeLines({ client, clock }: Session, { id }: Lease): Promise<string[]> {
  const entries = await collect(client.waitlist.all({ lease: id, status: ['waiting'] }));
  return entries.map(
    (entry) =>
      `Entry ${shortId(entry.id)} asks for ${wishText(entry, clock)}. It is ${entryStatusText(entry)}.`,
  );
}

async function show(session: Session, key: string): Promise<void> {
  const lease = await findLease(session, key);
  const isDamaged = lease.degraded && isUnfinishedLease(lease);
  const notes = session.json
    ? []
    : [
        ...(isDamaged ? await damageLines(session, lease) : []),
        ...(await waitingLines(session, lease)),
        ...(await waitingChangeLines(session, lease)),
      ];
  session.print(lease, () => [
    ...leaseDetails(lease, session.clock),
    ...(notes.length > 0 ? ['', ...notes] : []),
  ]);
  if (isDamaged)
    session.hint(
      `It mends itself when capacity returns. To swap a provider: leasehold leases replace ${shortId(lease.id)} PROVIDER`,
    );
}

function acting(action: 'confirm' | 'renew', verb: string): (session: Session, key: string) => Promise<void> {
  return async (session, key) => {
    const lease = await session.client.leases[action]((await findLease(session, key)).id);
    session.print(lease, () => leaseReport(verb, lease, session.clock));
  };
}

interface CancelFlags extends ConfirmFlags, ReasonFlags {
  readonly grace?: string;
}

async function cancel(session: Session, key: string, flags: CancelFlags): Promise<void> {
  const { grace, reason } = flags;
  const before = await findLease(session, key);
  if (isUsable(before))
    await confirm(session, flags, `${titleOf(before)} is active. End it ${grace ? `in ${grace}` : 'now'}?`);
  const lease = await session.client.leases.delete(before.id, { grace, reason });
  session.print(lease, () =>
    isOpenLease(lease) && lease.end !== null
      ? `Lease ${titleOf(lease)} ends ${session.clock.withDistance(lease.end)}.`
      : outcome(before, lease),
  );
}

function outcome(before: Lease, after: Lease): string {
  return `Lease ${titleOf(after)} ${before.status === after.status ? 'was already' : 'is now'} ${after.status}.`;
}
