// Turns a site's history into traces of what its people wanted, whether or not they got it.

import type { Job, Lease, Provider, UnmetRequest, WaitlistEntry } from '../../client/index.ts';
import { isCalledOff } from '../../model/lease-status.ts';
import type { ReservationSpec } from '../../model/reservation.ts';
import { HOUR, parseDuration } from '../../model/time/durations.ts';
import { isByteClass, type Resources, UNIT } from '../../model/values/amounts.ts';
import { groupBy } from '../../model/values/lists.ts';
import { asStored } from '../../model/values/patch.ts';
import type { ProviderInput } from '../../scheduler/commands/providers/commands.ts';
import { cappedRun, Skipped, type Trace, type TraceJob, type TraceLease } from '../traces/trace.ts';
import { type History, secondsOf } from './fetch.ts';

/** A lease that its holder booked this soon after a refusal of the same thing is their second choice. */
const SECOND_CHOICE_SECONDS = HOUR;

type Shape = UnmetRequest['reservations'][number];

function storedAmounts(plain: Readonly<Record<string, number>>): Resources {
  const entries = Object.entries(plain);
  return Object.fromEntries(
    entries.map(([name, amount]) => [name, isByteClass(name) ? amount : Math.round(amount * UNIT)]),
  );
}

/** Returns a provider as it would be with no driver and no passing trouble. One that is down stays down. */
export function providerFromSite(provider: Provider): ProviderInput {
  const { name, kind, labels, items, downItems, numa, attachedTo, owner } = provider;
  return {
    ...{ name, kind, labels, items, downItems, numa, attachedTo, owner },
    status: provider.status === 'down' ? 'down' : 'up',
    resources: storedAmounts(provider.resources),
    cleaningSeconds: parseDuration(provider.cleaningTime),
    reclaimMarginSeconds: parseDuration(provider.reclaimMargin),
    openWithinSeconds: parseDuration(provider.openWithin),
  };
}

/** Keeps the options that decide whether a reservation fits, which are those that unmet demand has. */
function specOf(shape: Shape): ReservationSpec {
  const { count, proportional, where, minCount, together, apart, numa, standby } = shape;
  const resources = shape.resources && storedAmounts(shape.resources);
  return asStored({ count, resources, proportional, where, minCount, together, apart, numa, standby });
}

function lengthOf(iso: string | null): number | null {
  return iso === null ? null : parseDuration(iso);
}

/** A request with no length counts for as long as it waited, or else for an hour, as in the report of demand. */
function wantedSeconds({ duration, wait }: UnmetRequest): number {
  return lengthOf(duration) ?? (lengthOf(wait) || HOUR);
}

function subjectOf({ project, user, reservations }: Lease | UnmetRequest): string {
  return JSON.stringify([project, user, reservations.map(specOf)]);
}

function latestStartOf(entry: WaitlistEntry | undefined): number | undefined {
  if (!entry?.earliest) return undefined;
  return entry.lapsesAfter === null ? Infinity : secondsOf(entry.lapsesAfter);
}

/** Returns a lease as it was booked, or the reason why it cannot be replayed. */
function bookedLease(lease: Lease, { releases, to }: History): TraceLease | string {
  const release = releases.get(lease.id);
  const start = secondsOf(lease.start);
  const timeOf = (end: string | null): number => (end === null ? Math.max(to, start + HOUR) : secondsOf(end));
  const end = timeOf(release ? release.bookedEnd : lease.end);
  const booked = {
    submit: secondsOf(lease.createdAt),
    start,
    end,
    reservations: lease.reservations.map(specOf),
    project: lease.project,
    moveUpSeconds: lengthOf(lease.moveUp) ?? undefined,
  };
  if (!isCalledOff(lease))
    return { ...booked, releasedAt: timeOf(lease.end) < end ? timeOf(lease.end) : null };
  return release
    ? { ...booked, releasedAt: null, givesUpAt: secondsOf(release.time) }
    : 'never confirmed, or cancelled at an unknown time';
}

/** Returns a lease that was put off as it was first asked for. */
function asFirstWanted(
  lease: TraceLease,
  request: UnmetRequest,
  entry: WaitlistEntry | undefined,
  from: number,
): TraceLease {
  const start = Math.min(Math.max(secondsOf(request.start), from), lease.start);
  const shift = lease.start - start;
  return {
    ...lease,
    submit: secondsOf(request.askedAt),
    start,
    end: lease.end - shift,
    releasedAt: lease.releasedAt === null ? null : lease.releasedAt - shift,
    latestStart: entry ? latestStartOf(entry) : Infinity,
    joinsWaitlist: entry !== undefined,
  };
}

/** Returns a request that never became a lease. */
function unmetLease(request: UnmetRequest, entry: WaitlistEntry | undefined): TraceLease {
  const [submit, start] = [secondsOf(request.askedAt), secondsOf(request.start)];
  const isWithdrawn = request.outcome === 'abandoned' && entry?.status !== 'lapsed';
  const lease = {
    submit,
    start,
    end: start + wantedSeconds(request),
    releasedAt: null,
    reservations: request.reservations.map(specOf),
    project: request.project,
    joinsWaitlist: request.outcome !== 'refused',
    latestStart: latestStartOf(entry),
  };
  return isWithdrawn ? { ...lease, givesUpAt: submit + (lengthOf(request.wait) ?? 0) } : lease;
}

/** Returns a lease that was under way at `from` as one that starts then. */
function cutAt(from: number, lease: TraceLease): TraceLease {
  return lease.start < from && (lease.releasedAt ?? lease.end) > from ? { ...lease, start: from } : lease;
}

export function leasesIn(history: History): Trace<TraceLease> {
  const skipped = new Skipped();
  const entries = new Map(history.entries.map((entry) => [entry.id, entry]));
  const bySubject = groupBy(history.leases, subjectOf);
  const ids = new Set(history.leases.map(({ id }) => id));
  /** For each lease that was put off, the request that says what was first wanted. */
  const firstRequests = new Map<string, UnmetRequest>();
  const secondChoiceOf = (request: UnmetRequest): Lease | undefined =>
    bySubject.get(subjectOf(request))?.find(({ id, createdAt, start }) => {
      const delay = secondsOf(createdAt) - secondsOf(request.askedAt);
      const isLater = secondsOf(start) > secondsOf(request.start);
      return (
        delay >= 0 &&
        delay <= SECOND_CHOICE_SECONDS &&
        isLater &&
        (firstRequests.get(id)?.outcome ?? 'served') === 'served'
      );
    });
  const extra: TraceLease[] = [];
  const requests = history.unmet.filter(({ kind }) => kind === 'lease');
  for (const request of requests) {
    const entry = entries.get(request.id);
    if (request.cause === 'limit-exceeded') {
      if (request.outcome !== 'served') skipped.add('refused by a limit');
    } else if (request.outcome === 'served') {
      // A change that was served is part of its lease already.
      const id = entry && !entry.isChange ? entry.lease : request.id;
      if (id !== null && ids.has(id) && !firstRequests.has(id)) firstRequests.set(id, request);
    } else {
      const second = request.outcome === 'refused' ? secondChoiceOf(request) : undefined;
      if (second) firstRequests.set(second.id, request);
      else extra.push(unmetLease(request, entry));
    }
  }
  const booked = history.leases.flatMap((lease) => {
    const [item, request] = [bookedLease(lease, history), firstRequests.get(lease.id)];
    if (typeof item !== 'string')
      return request ? asFirstWanted(item, request, entries.get(request.id), history.from) : item;
    skipped.add(item);
    return [];
  });
  // Within one second, what was granted must have been asked before what it kept out.
  const items = [...booked, ...extra].map((lease) => cutAt(history.from, lease));
  return { dated: true, items, skipped };
}

function jobOf(job: Job, request: UnmetRequest | undefined, { to }: History): TraceJob {
  const submit = secondsOf(job.createdAt);
  const requestedSeconds = lengthOf(job.duration);
  const { project, priority } = job;
  const asked = { submit, requestedSeconds, demand: specOf(job), project, priority };
  if (request && request.outcome !== 'served') {
    const patience = request.outcome === 'abandoned' && { patienceSeconds: lengthOf(request.wait) ?? 0 };
    return { ...asked, runSeconds: wantedSeconds(request), ...patience };
  }
  // A job that is still running is taken to run until the end of the range.
  const running = job.runningSince === null ? 0 : Math.max(0, to - secondsOf(job.runningSince));
  return { ...asked, runSeconds: cappedRun(parseDuration(job.ranFor) + running, requestedSeconds) };
}

export function jobsIn(history: History): Trace<TraceJob> {
  const skipped = new Skipped();
  const requests = history.unmet.filter(({ kind }) => kind === 'job');
  const waits = new Map(requests.map((request) => [request.id, request]));
  const items: TraceJob[] = [];
  for (const job of history.jobs) {
    if (job.lease === null) items.push(jobOf(job, waits.get(job.id), history));
    else skipped.add('inside a lease');
  }
  for (const request of requests.filter(({ outcome }) => outcome === 'refused')) {
    const { askedAt, duration, project, reservations } = request;
    const lengths = { runSeconds: wantedSeconds(request), requestedSeconds: lengthOf(duration) };
    for (const shape of reservations)
      items.push({ submit: secondsOf(askedAt), ...lengths, demand: specOf(shape), project });
  }
  return { dated: true, items, skipped };
}
