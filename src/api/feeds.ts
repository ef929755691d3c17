import type { Context } from 'hono';
import ical, {
  escape as escapeText,
  ICalAlarmRelatesTo,
  ICalAlarmType,
  type ICalEvent,
  type ICalEventData,
  ICalEventStatus,
  ICalEventTransparency,
} from 'ical-generator';
import type { Ledger } from '../ledger/ledger.ts';
import type { LeaseScope } from '../ledger/queries.ts';
import { BOUNDS } from '../model/bounds.ts';
import type { Feed } from '../model/credentials.ts';
import { allocationsOf, type Lease } from '../model/lease.ts';
import { isCalledOff, isOpenLease, isTentative, isUnfinishedLease } from '../model/lease-status.ts';
import type { Caller } from '../model/people.ts';
import { copiesOf, type Reservation } from '../model/reservation.ts';
import { formatDuration } from '../model/time/durations.ts';
import { formatResources } from '../model/values/amounts.ts';
import { partSeenBy } from '../scheduler/access/assignees.ts';
import { canSee } from '../scheduler/access/rights.ts';
import { openFeed } from '../scheduler/commands/feeds.ts';
import type { View } from '../scheduler/state/draft.ts';
import { presentedSecret, siteHashOf } from './auth.ts';
import { siteUrl } from './http/request.ts';
import { visibleProjects } from './http/route.ts';
import { hashSecret } from './secrets.ts';
import type { Services } from './services.ts';

/** Returns the scopes of a feed. The feed shows each lease that is in any of them. */
function scopesOf({ project }: Feed, owner: Caller): LeaseScope[] {
  const { user, admin } = owner;
  const projects = visibleProjects(owner, project ?? undefined);
  if (project !== null || (user === null && !admin)) return [{ projects }];
  const own = { projects, holder: { user, byProgram: false } };
  return user === null ? [own] : [own, { projects: null, assignedTo: user }];
}

function unfinishedIn({ state: { holders } }: View, { projects, holder, assignedTo }: LeaseScope): Lease[] {
  return assignedTo === undefined
    ? holders.firstHeld(projects, holder, BOUNDS.feedLeases)
    : holders.firstAssigned(assignedTo, BOUNDS.feedLeases);
}

function latestOfEach(leases: readonly Lease[]): Lease[] {
  return [...new Map(leases.map((lease) => [lease.id, lease])).values()];
}

function byStart(a: Lease, b: Lease): number {
  return a.start - b.start || a.serial - b.serial;
}

/**
 * If someone else assigned copies of the lease to the feed's owner, returns only those copies. They are the
 * hosts that the owner can use.
 */
function ownPart(owner: Caller, lease: Lease): Lease {
  const isHolder = canSee(owner, lease) && (owner.user === null || lease.user === owner.user);
  return isHolder ? lease : partSeenBy({ ...owner, admin: false, projects: {} }, lease);
}

/**
 * Returns the unfinished leases that start first, and the recently finished ones that end last. The view is
 * read before the tables, so a lease that finishes meanwhile is found twice and never missed.
 */
async function leasesOf(ledger: Ledger, view: View, feed: Feed, owner: Caller): Promise<Lease[]> {
  const scopes = scopesOf(feed, owner);
  const unfinished = latestOfEach(scopes.flatMap((scope) => unfinishedIn(view, scope)))
    .sort(byStart)
    .slice(0, BOUNDS.feedLeases);
  const from = view.now - BOUNDS.feedAgeSeconds;
  const found = await Promise.all(
    scopes.map((scope) => ledger.finishedLeases(scope, from, BOUNDS.feedFinishedLeases)),
  );
  const finished = latestOfEach(found.flat())
    .sort((a, b) => (b.end ?? b.start) - (a.end ?? a.start))
    .slice(0, BOUNDS.feedFinishedLeases);
  return latestOfEach([...unfinished, ...finished])
    .sort(byStart)
    .map((lease) => (feed.project === null ? ownPart(owner, lease) : lease));
}

const REFRESH_SECONDS = 15 * 60;
const START_REMINDER_SECONDS = 10 * 60;
/** The most hosts, and the most reservations, that an event lists. It keeps a large lease's event small. */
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
    stamp: new Date((lease.revisedAt ?? lease.createdAt) * 1000),
    start: new Date(lease.start * 1000),
    end: new Date(end * 1000),
    summary: printable(lease.name ?? `Lease ${lease.id.slice(0, 8)}`),
    description: printable(descriptionOf(lease, link)),
    location: listed(hosts).join(', ') || null,
    url: link,
    status: statusOf(lease),
    // A lease makes machines busy, not its holder, so the event must not block their time.
    transparency: ICalEventTransparency.TRANSPARENT,
  };
}

/** RFC 5545 has an event's alarms follow its properties, and ical-generator writes `URL` and `STATUS` after them. */
function withAlarmsLast(text: string): string {
  return text.replace(/((?:\r\nBEGIN:VALARM.*?\r\nEND:VALARM)+)(.*?)(?=\r\nEND:VEVENT)/gs, '$2$1');
}

/** Writes a feed as iCalendar. The same leases always give the same text. */
function calendarText(feed: Feed, leases: readonly Lease[], site: string): string {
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

/** Answers a calendar app, whose only credential is the secret in the path. */
export async function serveFeed(c: Context, services: Services): Promise<Response> {
  const { ledger, adminToken, publicUrl, version } = services;
  const secret = (c.req.param('file') ?? '').replace(/\.ics$/, '');
  const { hash, seal } = presentedSecret(secret, siteHashOf(adminToken));
  // The promise is wrapped in an object, so that the ledger does not wait for the queries that `leasesOf`
  // sends it.
  const { feed, found } = await ledger.read((view) => {
    const { feed, owner } = openFeed(view, hash, seal());
    return { feed, found: leasesOf(ledger, view, feed, owner) };
  });
  const leases = await found;
  const site = siteUrl(c.req.url, publicUrl);
  const parts = leases.map((lease) => [
    lease.id,
    lease.version,
    lease.reservations.map(({ count }) => count),
  ]);
  const etag = `"${hashSecret(JSON.stringify([version, site, feed.id, parts])).slice(0, 32)}"`;
  const headers = { etag, 'cache-control': 'private, no-cache', 'x-robots-tag': 'noindex' };
  if (c.req.header('if-none-match')?.includes(etag)) return c.body(null, 304, headers);
  return c.body(calendarText(feed, leases, site), 200, {
    ...headers,
    'content-type': 'text/calendar; charset=utf-8',
    'x-content-type-options': 'nosniff',
  });
}
