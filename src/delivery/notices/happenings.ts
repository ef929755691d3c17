// The words of the notices that say what has happened, who did it and why.

import type { Change } from '../../model/change.ts';
import type { Job } from '../../model/job.ts';
import { assigneesOf, endOf } from '../../model/lease.ts';
import { isUnderWay } from '../../model/lease-status.ts';
import { addresseeOf, type HappeningKind } from '../../model/notice.ts';
import { SYSTEM_ACTOR } from '../../model/people.ts';
import { formatDuration } from '../../model/time/durations.ts';
import { formatResources } from '../../model/values/amounts.ts';
import type { WaitlistEntry } from '../../model/waitlist.ts';
import { SITE_ADMIN } from '../../scheduler/access/callers.ts';
import { partOf, type Reader, type Told } from './readers.ts';
import {
  allocationLines,
  MOST_LINES,
  oneLine,
  type TimeFormat,
  titleOf,
  truncateList,
  type Wording,
} from './text.ts';

/** The page's list of entries, on which approvers decide. */
const WAITLIST_PATH = 'leases/waitlist';

function nameOf(actor: string): string {
  if (actor === SYSTEM_ACTOR) return 'Leasehold';
  if (actor === SITE_ADMIN.actor) return 'an administrator';
  return oneLine(actor.replace(/^(token|driver):/, 'the $1 '));
}

/** Returns a line for a text that someone gave, or no line. */
function quoted(label: string, text: string | null): string[] {
  return text ? [`${label}: ${oneLine(text)}`] : [];
}

function reasonOf({ reason }: Pick<Change, 'reason'>): string[] {
  return reason ? quoted('Reason', reason) : ['No reason was given.'];
}

function windowText(at: TimeFormat, { start, end }: { start: number; end: number | null }): string {
  return `from ${at(start)} until ${end === null ? 'it is released' : at(end)}`;
}

/** `headline` follows the lease's name in the subject. */
type LeaseParts = readonly [headline: string, ...facts: string[]];

function movedParts(change: Change<'leases'>, at: TimeFormat): LeaseParts {
  const { record: lease, previous, actor } = change;
  const before = { ...lease, ...previous };
  const isShorter = endOf(lease) < endOf(before);
  const verb = before.start !== lease.start ? 'moved' : isShorter ? 'shortened' : 'extended';
  return [
    `was ${verb} by ${nameOf(actor)}`,
    ...(actor === SYSTEM_ACTOR ? ['Its holder had asked for this on the waitlist.'] : reasonOf(change)),
    `It now runs ${windowText(at, lease)}.`,
    `It was to run ${windowText(at, before)}.`,
    ...(isShorter && isUnderWay(lease)
      ? ['Save your work before its end: whatever still runs may be stopped.']
      : []),
  ];
}

function leaseParts(
  reader: Reader,
  kind: HappeningKind,
  change: Change<'leases'>,
  at: TimeFormat,
): LeaseParts {
  const { record: lease, previous } = change;
  const by = `by ${nameOf(change.actor)}`;
  const [runs, was] = [lease, { ...lease, ...previous }].map((each) => windowText(at, each));
  const part = partOf(reader, lease);
  const holds = part
    ? [part.isHolder ? 'It holds:' : 'Your part of it:', ...allocationLines(part.allocations)]
    : [];
  const given = [...quoted('Reason', change.reason), `It runs ${runs}.`, ...holds];
  switch (kind) {
    case 'booked':
      return [`was booked for you ${by}`, ...given];
    case 'cancelled':
      return [`was cancelled ${by}`, ...reasonOf(change), `It was to run ${was}.`];
    case 'ended':
      return [
        `was ended ${by}`,
        ...reasonOf(change),
        `It ended at ${at(endOf(lease))}.`,
        `It was to run ${was}.`,
      ];
    case 'moved':
      return movedParts(change, at);
    case 'moved-up':
      return [
        `has moved up to ${at(lease.start)}`,
        `It now runs ${runs}.`,
        `It was to run ${was}.`,
        ...holds,
      ];
    case 'transferred': {
      const holder = lease.user ?? `the project ${lease.project}`;
      const receiver = lease.user === reader.to ? 'you' : holder;
      const former = `It was held by ${previous?.user ?? `the project ${lease.project}`}.`;
      return [
        `was transferred to ${receiver} ${by}`,
        ...(change.actor === SYSTEM_ACTOR ? ['This had been asked for on the waitlist.'] : reasonOf(change)),
        former,
        `It runs ${runs}.`,
        ...holds,
      ];
    }
    case 'taken-back':
      return [`was taken back from you ${by}`, ...reasonOf(change), 'No copy of it is assigned to you now.'];
    default: {
      if (addresseeOf(lease) !== reader.to) return [`was handed out to you ${by}`, ...given];
      const list = (names: readonly string[]): string =>
        truncateList(names, MOST_LINES).join(', ') || 'nobody';
      return [
        `was handed out ${by}`,
        ...reasonOf(change),
        `Its copies are now assigned to ${list(assigneesOf(lease))}.`,
        `They were assigned to ${list(previous?.assignees ?? [])}.`,
      ];
    }
  }
}

const JOB_ENDS: Partial<Record<Job['status'], string>> = {
  finished: 'has finished',
  failed: 'has failed',
  expired: 'has expired',
  preempted: 'was stopped to free its capacity',
};

function jobWording({ record: job, actor, reason, time }: Change<'jobs'>, at: TimeFormat): Wording {
  const hasOutput = job.firstWait?.isServed && (job.work?.command ?? job.work?.image) !== undefined;
  return {
    subject: `${titleOf('Job', job)} ${JOB_ENDS[job.status] ?? `was cancelled by ${nameOf(actor)}`}`,
    facts: [
      ...quoted('Reason', reason ?? job.reason),
      ...(job.exitCode === null ? [] : [`Its exit code was ${job.exitCode}.`]),
      `It was submitted at ${at(job.createdAt)}, and ended at ${at(time)}.`,
      ...(hasOutput ? [`To read its output: leasehold jobs logs ${job.id}`] : []),
    ],
    path: `jobs/${job.id}`,
  };
}

/** Says what an entry asks for. */
function wishOf(entry: WaitlistEntry, at: TimeFormat): string {
  const { start, end, isEarliest, change, reservations } = entry;
  const demands = reservations.map(({ count, resources, where }) =>
    [`${count} × ${resources ? formatResources(resources) : 'whole host'}`, where ? `(${where})` : []]
      .flat()
      .join(' '),
  );
  const length = end === null ? 'until it is released' : `for ${formatDuration(end - start)}`;
  const when = isEarliest ? `${length}, at the earliest start` : windowText(at, entry);
  return oneLine(
    `${change ? 'A change to a lease' : 'A lease'} of ${truncateList(demands, 5).join(' and ')}, ${when}.`,
  );
}

function approvalWording({ record: entry }: Change<'waitlist'>, at: TimeFormat): Wording {
  return {
    subject: `${titleOf('Request', entry)} of ${entry.user ?? nameOf(entry.askedBy)} in ${entry.project} needs approval`,
    facts: [
      wishOf(entry, at),
      ...quoted('Message', entry.message),
      ...entry.blockedBy.flatMap(({ detail }) => quoted('Over a limit', detail)),
      ...(entry.lastChance === null ? [] : [`It lapses after ${at(entry.lastChance)}.`]),
    ],
    path: WAITLIST_PATH,
  };
}

function entryWording(kind: HappeningKind, change: Change<'waitlist'>, at: TimeFormat): Wording {
  const { record: entry, actor } = change;
  const [title, by, wish] = [titleOf('Request', entry), `by ${nameOf(actor)}`, wishOf(entry, at)];
  const worded = (subject: string, ...facts: string[]): Wording => ({ subject, facts, path: WAITLIST_PATH });
  switch (kind) {
    case 'needs-approval':
      return approvalWording(change, at);
    case 'displaced':
      return worded(
        `${titleOf('Lease', { ...entry, id: entry.displaced ?? entry.id })} was cancelled ${by} for an urgent booking`,
        ...reasonOf(change),
        `It was to run ${windowText(at, entry)}.`,
        'It is now on the waitlist for the same window, and is booked again if room turns up.',
      );
    case 'entry-approved':
      return worded(
        `${title} was approved ${by}`,
        ...quoted('Reason', change.reason),
        wish,
        'It is booked once there is room.',
      );
    case 'entry-declined':
      return worded(`${title} was declined ${by}`, ...reasonOf(entry), wish);
    case 'entry-withdrawn':
      return worded(`${title} was taken off the waitlist ${by}`, ...reasonOf(entry), wish);
    case 'entry-lapsed':
      return worded(`${title} has lapsed`, ...quoted('Reason', entry.reason), wish);
    default:
      return {
        subject: `${title} was ${entry.change ? 'granted' : 'booked'} from the waitlist`,
        facts: [
          ...(entry.decidedBy === null ? [] : [`It was approved by ${nameOf(entry.decidedBy)}.`]),
          `The lease runs ${windowText(at, entry)}.`,
          entry.terms?.holdForSeconds === undefined
            ? 'If you no longer need it, release it for others.'
            : `It is a hold, which expires at ${at(change.time + entry.terms.holdForSeconds)} unless you confirm it.`,
        ],
        path: `leases/${entry.lease}`,
      };
  }
}

export function wordHappening(reader: Reader, { kind: told, change }: Told, at: TimeFormat): Wording {
  const kind = told as HappeningKind;
  if (change.kind === 'jobs') return jobWording(change, at);
  if (change.kind === 'waitlist') return entryWording(kind, change, at);
  const [headline, ...facts] = leaseParts(reader, kind, change, at);
  return {
    subject: `${titleOf('Lease', change.record)} ${headline}`,
    facts,
    path: `leases/${change.record.id}`,
  };
}
