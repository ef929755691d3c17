// Puts a lease's status, and what happens to it next, into words.
import type { Lease } from '../../client/index.ts';
import { isOpenLease, isUpcoming } from '../../model/lease-status.ts';
import { durationText, relativeText, secondsOf } from '../format/time.ts';
import type { Zone } from '../format/zone.ts';

/** Formats a time that is due: `in 3 hours`. It has not happened yet, so the text is never "now" or "ago". */
function dueText(instant: string, now: number): string {
  return secondsOf(instant) - now < 60 ? 'in under a minute' : relativeText(instant, now);
}

function activeHeadline({ end, releaseAt }: Lease, now: number): string {
  if (releaseAt) return `Idle, and released ${dueText(releaseAt, now)}`;
  return end ? `Ends ${dueText(end, now)}` : 'Lasts until released';
}

/** Says in a few words what happens to the lease next. */
export function headlineOf(lease: Lease, now: number): string {
  switch (lease.status) {
    case 'held':
      return `Lapses ${dueText(lease.holdUntil ?? lease.start, now)} unless confirmed`;
    case 'pending':
      return `Starts ${dueText(lease.start, now)}`;
    case 'starting':
      return secondsOf(lease.readyAt) > now ? `Ready ${dueText(lease.readyAt, now)}` : 'Getting ready';
    case 'active':
      return activeHeadline(lease, now);
    case 'ending':
      return 'Being handed back';
    case 'ended':
      return `Ended ${relativeText(lease.end ?? now, now).replace('now', 'just now')}`;
    case 'cancelled':
      return 'Cancelled before it started';
    case 'expired':
      return 'The hold lapsed';
  }
}

function stateText({ status, start, readyAt, end }: Lease, zone: Zone, now: number): string {
  const late = `Jobs that borrow its capacity have until ${zone.dayAndTime(readyAt)} to leave.`;
  switch (status) {
    case 'held':
      return 'The capacity is set aside for now. Confirm the hold to keep it.';
    case 'pending':
      return readyAt > start ? `It is booked. ${late}` : 'It is booked, and will start by itself.';
    case 'starting':
      return secondsOf(readyAt) > now ? late : 'It becomes active as soon as its hosts are clear and set up.';
    case 'active':
      return end
        ? 'The capacity is ready to use. Save your work before the end.'
        : 'The capacity is ready to use.';
    case 'ending':
      return 'Its time is over, and its hosts are being cleared.';
    case 'ended':
      return 'Its capacity has gone back to the calendar.';
    default:
      return 'It never started, and holds nothing.';
  }
}

/** Explains the status in full, with anything that could end the lease early. */
export function explanationOf(lease: Lease, zone: Zone, now: number): string {
  const { renewBy, releaseIfIdle, lendIdle, moveUp, notBefore } = lease;
  const bound =
    notBefore && secondsOf(notBefore) > now ? `, but not before ${zone.dayAndTime(notBefore)}` : '';
  const terms = [
    moveUp &&
      isUpcoming(lease) &&
      `It moves up to any earlier start that opens, with ${durationText(moveUp)} of warning${bound}.`,
    renewBy && `It ends on ${zone.dayAndTime(renewBy)} unless it is renewed.`,
    releaseIfIdle && `It is released once it has been idle for ${durationText(releaseIfIdle)}.`,
    lendIdle && 'What it leaves idle is lent to other jobs.',
  ];
  return [stateText(lease, zone, now), ...(isOpenLease(lease) ? terms : [])].filter(Boolean).join(' ');
}
