import ical, {
  escape as escapeText,
  ICalAlarmRelatesTo,
  ICalAlarmType,
  type ICalEvent,
  type ICalEventData,
  ICalEventStatus,
  ICalEventTransparency,
} from 'ical-generator';
import type { Feed } from '../../model/credentials.ts';
import { allocationsOf, type Lease } from '../../model/lease.ts';
import { isCalledOff, isOpenLease, isTentative, isUnfinishedLease } from '../../model/lease-status.ts';
import { copiesOf, type Reservation } from '../../model/reservation.ts';
import { formatDuration } from '../../model/time/durations.ts';
import { formatResources } from '../../model/values/amounts.ts';

const REFRESH_SECONDS = 15 * 60;
const START_REMINDER_SECONDS = 10 * 60;
/** Of hosts and of reservations, so that a large lease makes a small event. */
const MOST_LISTED = 5;
const LONGEST_LINE = 300;

/** iCalendar's text has a way to write a line break, and none for other control characters. */
function printable(text: string): string {
  return text.replace(/\r\n?|[\u2028\u2029]/g, '\n').replace(/(?![\n\t])\p{Cc}/gu, '\uFFFD');
}

function shortened(line: string): string {
  return line.length > LONGEST_LINE ? `${line.slice(0, LONGEST_LINE).toWellFormed()}…` : line;
}

function listed(all: readonly string[]): string[] {
  const shown = all.slice(0, MOST_LISTED).map(shortened);
  return all.length > MOST_LISTED ? [...shown, `and ${all.length - MOST_LISTED} more`] : shown;
}

function reservationLine(reservation: Reservation): string {
  const { resources, where } = reservation;
  const each = resources ? formatResources(resources) : 'whole host';
  return `${copiesOf(reservation) || reservation.count} × ${each}${where ? ` where ${where}` : ''}`;
}

function descriptionOf(lease: Lease, link: string): string {
  const isUnfinished = isUnfinishedLease(lease);
  return [
    ...listed(lease.reservations.map(reservationLine)),
    `Project: ${lease.project}`,
    `Status: ${lease.status}`,
    isUnfinished && lease.degraded && 'Degraded: some of its capacity has failed.',
    isUnfinished && lease.end === null && 'It lasts until it is released, as long as it is renewed.',
    link,
  ]
    .filter(Boolean)
    .join('\n');
}

function statusOf(lease: Lease): ICalEventStatus {
  if (isCalledOff(lease)) return ICalEventStatus.CANCELLED;
  return isTentative(lease) ? ICalEventStatus.TENTATIVE : ICalEventStatus.CONFIRMED;
}

function remind(event: ICalEvent, edge: 'start' | 'end', seconds: number): void {
  const description = `${event.summary()} ${edge}s in ${formatDuration(seconds)}`;
  // ical-generator drops `relatesTo` when it comes with the other fields.
  event
    .createAlarm({ type: ICalAlarmType.display, triggerBefore: seconds, description })
    .relatesTo(ICalAlarmRelatesTo[edge]);
}

/** The reminder of the end falls when `lease.expiring` does, or halfway through a lease too short for that. */
function addReminders(event: ICalEvent, lease: Lease): void {
  if (!isOpenLease(lease)) return;
  const length = (lease.end ?? lease.start) - lease.start;
  const warning = lease.warnBeforeSeconds < length ? lease.warnBeforeSeconds : Math.floor(length / 2);
  if (warning > 0) remind(event, 'end', warning);
  remind(event, 'start', START_REMINDER_SECONDS);
}

function eventOf(lease: Lease, site: string): ICalEventData {
  const link = `${site}/#/leases/${lease.id}`;
  const hosts = [...new Set(allocationsOf(lease).map(({ provider }) => provider))];
  // An open-ended lease shows what it is sure of, and grows with each renewal. No event may be empty.
  const end = Math.max(lease.end ?? lease.renewBy ?? 0, lease.start + 1);
  return {
    id: lease.id,
    sequence: lease.version - 1,
    stamp: new Date(lease.createdAt * 1000),
    start: new Date(lease.start * 1000),
    end: new Date(end * 1000),
    summary: printable(lease.name ?? `Lease ${lease.id.slice(0, 8)}`),
    description: printable(descriptionOf(lease, link)),
    location: listed(hosts).join(', ') || null,
    url: link,
    status: statusOf(lease),
    // The machines are busy, and their holder is not.
    transparency: ICalEventTransparency.TRANSPARENT,
  };
}

/** RFC 5545 has an event's alarms follow its properties, and ical-generator writes `URL` and `STATUS` after them. */
function withAlarmsLast(text: string): string {
  return text.replace(/((?:\r\nBEGIN:VALARM.*?\r\nEND:VALARM)+)(.*?)(?=\r\nEND:VEVENT)/gs, '$2$1');
}

/** The same leases always give the same text. */
export function calendarText(feed: Feed, leases: readonly Lease[], site: string): string {
  const name = feed.name ?? (feed.project === null ? 'Leasehold' : `Leasehold: ${feed.project}`);
  const calendar = ical({
    prodId: { company: 'Leasehold', product: 'Leasehold', language: 'EN' },
    // ical-generator escapes an event's text, but not the calendar's.
    name: escapeText(printable(name), false),
    ttl: REFRESH_SECONDS,
  });
  for (const lease of leases) addReminders(calendar.createEvent(eventOf(lease, site)), lease);
  return `${withAlarmsLast(calendar.toString())}\r\n`;
}
