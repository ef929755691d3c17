import type { Command } from 'commander';
import type { WaitingFor, WaitlistRequest, WaitlistStatus } from '../../client/index.ts';
import { ENTRY_STATUSES, WAITING_FOR } from '../../model/waitlist.ts';
import { flag, once, oneOf } from '../../terminal/flags.ts';
import type { Terminal } from '../../terminal/terminal.ts';
import { addGroup, commandAdder } from '../command-tree.ts';
import { leaseReport } from '../display/lease.ts';
import { shortId, titleOf } from '../display/values.ts';
import { entryColumns, entryDetails, entryReport } from '../display/waitlist.ts';
import {
  type HoldingListFlags,
  holdingListFlags,
  holdingQueryFrom,
  type ReasonFlags,
  reasonFlag,
} from '../flags/holding.ts';
import { findEntry, findLease } from '../lookup.ts';
import { createOnce, printList, type Session } from '../session.ts';

interface ListFlags extends HoldingListFlags<WaitlistStatus> {
  readonly waitingFor?: WaitingFor;
  readonly lease?: string;
}

export function addWaitlistCommand(program: Command, terminal: Terminal): void {
  const group = addGroup(
    program,
    'waitlist',
    'see what waits for room or for approval, and decide on it',
    'leasehold book --gpus 8 --start "monday 9:00" --for 3d --waitlist',
    'leasehold waitlist',
    'leasehold waitlist approve pretrain',
  );
  const add = commandAdder(group, terminal);
  add({
    usage: 'list',
    aliases: ['ls'],
    description: 'list the entries that wait, oldest first',
    flags: [
      ...holdingListFlags(ENTRY_STATUSES),
      flag(
        '--waiting-for <what>',
        'only those that wait for room, or for approval',
        once(oneOf(WAITING_FOR)),
      ),
      flag('--lease <lease>', 'only those that change, or have booked, this lease'),
    ],
    examples: ['leasehold waitlist list --waiting-for approval', 'leasehold waitlist list --all --user ada'],
    run: list,
  });
  add({
    usage: 'show <entry>',
    description: 'show an entry, by its name or the start of its id',
    examples: ['leasehold waitlist show pretrain'],
    run: show,
  });
  add({
    usage: 'withdraw <entry>',
    aliases: ['cancel', 'rm'],
    description: 'take an entry off the waitlist',
    flags: [reasonFlag()],
    examples: ['leasehold waitlist withdraw pretrain'],
    run: withdraw,
  });
  add({
    usage: 'approve <entry>',
    description: 'waive the limits that refuse an entry, for its one lease or change (leads)',
    flags: [reasonFlag()],
    examples: ['leasehold waitlist approve pretrain'],
    run: deciding('approve', 'Approved'),
  });
  add({
    usage: 'decline <entry>',
    description: 'say no to an entry (leads)',
    flags: [reasonFlag()],
    examples: ['leasehold waitlist decline pretrain --reason "split it into two runs"'],
    run: deciding('decline', 'Declined'),
  });
}

async function list(session: Session, flags: ListFlags): Promise<void> {
  const query = {
    ...holdingQueryFrom<WaitlistStatus>(flags, ['waiting']),
    waitingFor: flags.waitingFor,
    lease: flags.lease === undefined ? undefined : (await findLease(session, flags.lease)).id,
  };
  const more = flags.all || flags.status ? '' : ', and --all shows those that no longer wait';
  const whenEmpty = `No entries found. "leasehold book --waitlist" makes one${more}.`;
  await printList(session, session.client.waitlist.all(query), () => entryColumns(session.clock), whenEmpty);
}

async function show(session: Session, key: string): Promise<void> {
  const entry = await findEntry(session, key);
  session.print(entry, () => entryDetails(entry, session.clock));
}

async function withdraw(session: Session, key: string, { reason }: ReasonFlags): Promise<void> {
  const before = await findEntry(session, key);
  const entry = await session.client.waitlist.delete(before.id, { reason });
  const isWithdrawnNow = before.status === 'waiting' && entry.status === 'withdrawn';
  session.print(
    entry,
    () => `Entry ${titleOf(entry)} ${isWithdrawnNow ? 'is now' : 'was already'} ${entry.status}.`,
  );
  if (entry.status === 'booked' && entry.lease && !entry.isChange)
    session.hint(`To give its lease back: leasehold leases cancel ${shortId(entry.lease)}`);
}

function deciding(
  action: 'approve' | 'decline',
  verb: string,
): (session: Session, key: string, flags: ReasonFlags) => Promise<void> {
  return async (session, key, { reason }) => {
    const entry = await session.client.waitlist[action]((await findEntry(session, key)).id, { reason });
    session.print(entry, () => entryReport(verb, entry, session.clock));
  };
}

/** Runs a command that was given --waitlist. If the request is granted at once, its lease is reported with `verb`. */
export async function joinWaitlist(
  { client, clock, json, print, hint }: Session,
  request: WaitlistRequest,
  verb: string,
  idempotencyKey?: string,
): Promise<void> {
  const { item: entry, isRepeat } = await createOnce(client.waitlist, request, idempotencyKey);
  const isGranted = entry.status === 'booked' && !isRepeat;
  const lease = isGranted && entry.lease && !json ? await client.leases.get(entry.lease) : null;
  print(entry, () =>
    lease
      ? leaseReport(verb, lease, clock)
      : entryReport(isRepeat ? 'This key has already waitlisted' : 'Waitlisted', entry, clock),
  );
  if (lease?.status === 'held') hint(`To keep it: leasehold leases confirm ${shortId(lease.id)}`);
  if (entry.status === 'waiting') hint(`To stop waiting: leasehold waitlist withdraw ${shortId(entry.id)}`);
}
