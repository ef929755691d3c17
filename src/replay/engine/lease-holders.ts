import { DEFAULT_POLICY } from '../../model/bounds.ts';
import { allocationsOf, type Lease } from '../../model/lease.ts';
import { isUnfinishedLease, isUpcoming, isUsable } from '../../model/lease-status.ts';
import { Refusal } from '../../model/refusal.ts';
import type { Resources } from '../../model/values/amounts.ts';
import { SITE_ADMIN } from '../../scheduler/access/callers.ts';
import { createLease, type LeaseInput } from '../../scheduler/commands/leases/create.ts';
import { deleteLease } from '../../scheduler/commands/leases/lifecycle.ts';
import { joinWaitlist, withdrawEntry } from '../../scheduler/commands/waitlist.ts';
import type { Draft } from '../../scheduler/state/draft.ts';
import type { TraceLease } from '../traces/trace.ts';
import { type JobTerms, minRunSecondsOf } from './job-terms.ts';
import type { Usage } from './usage.ts';
import type { VirtualSite } from './virtual-site.ts';

const DEFAULT_PROJECT = 'leases';
/** A lease is on demand if it starts sooner after its booking than the longest notice that a site allows. */
const ON_DEMAND_SECONDS = DEFAULT_POLICY.maxNoticeSeconds;

/** One lease of a trace, from the moment at which it is asked for. */
interface Request {
  readonly trace: TraceLease;
  /** The start that its holder would like best. */
  readonly wanted: number;
  /** The id of its entry, if it had to join the waitlist. */
  entry: string | null;
  booking: Booking | null;
}

interface Booking {
  readonly id: string;
  readonly firstStart: number;
  readonly onDemand: boolean;
  start: number;
  /** The lease is late unless it is active by this time. */
  promisedAt: number;
  /** What the lease has, or null until it is active. */
  amounts: Resources | null;
}

/** Acts as the leases' holders would: it books the leases or waits for them, and gives some up early. */
export class LeaseHolders {
  asked = 0;
  booked = 0;
  bookedFromWaitlist = 0;
  late = 0;
  /** How long after its start each on-demand lease became active. */
  readonly onDemandDelays: number[] = [];
  /** For each lease that became active, how much later its start was than the one that was wanted. */
  readonly waits: number[] = [];
  /** For each lease that moved up and became active, how much sooner it started than it was first booked to. */
  readonly movesUp: number[] = [];
  /** The requests are kept by name, since that is what an entry of the waitlist hands on to its lease. */
  private readonly requests = new Map<string, Request>();
  private readonly site: VirtualSite;
  private readonly usage: Usage;
  /** How long a job may keep its capacity from a lease. */
  private readonly safeSeconds: number;

  constructor(site: VirtualSite, usage: Usage, terms: JobTerms) {
    this.site = site;
    this.usage = usage;
    this.safeSeconds = Math.max(terms.noticeSeconds, minRunSecondsOf(terms));
    site.listen((change) => {
      if (change.kind === 'leases') this.observe(change.record);
    });
  }

  book(trace: TraceLease): void {
    const { site } = this;
    const name = String(++this.asked);
    const request: Request = { trace, wanted: Math.max(trace.start, site.now), entry: null, booking: null };
    const booking = this.inputFor(name, request);
    this.requests.set(name, request);
    try {
      if (trace.joinsWaitlist) {
        site.run(
          (draft) => joinWaitlist(draft, SITE_ADMIN, { booking }),
          ({ id, status }) => {
            if (status === 'waiting') request.entry = id;
          },
        );
      } else {
        site.run(
          (draft) => createLease(draft, SITE_ADMIN, booking),
          (lease) => this.track(request, lease),
        );
      }
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.requests.delete(name);
      return;
    }
    const { releasedAt, givesUpAt } = trace;
    if (releasedAt !== null && releasedAt <= request.wanted)
      site.setAlarm(Math.max(releasedAt, site.now), (draft) => giveUp(draft, request, isUnfinishedLease));
    if (givesUpAt !== undefined)
      site.setAlarm(Math.max(givesUpAt, site.now), (draft) => giveUp(draft, request, isUpcoming));
  }

  /** Accounts for the leases that still wait when the replay ends. */
  close(): void {
    for (const { booking } of this.requests.values()) if (booking?.amounts === null) this.endWait(booking);
  }

  private inputFor(name: string, { trace, wanted }: Request): LeaseInput {
    const { project, end, reservations, latestStart = wanted, moveUpSeconds } = trace;
    const terms = {
      name,
      project: this.site.project(project ?? DEFAULT_PROJECT),
      reservations,
      warnBeforeSeconds: 0,
    };
    if (latestStart <= wanted) return { ...terms, start: wanted, end };
    const durationSeconds = end - wanted;
    const notAfter = latestStart === Infinity ? undefined : latestStart + durationSeconds;
    return { ...terms, start: 'earliest', notBefore: wanted, notAfter, durationSeconds, moveUpSeconds };
  }

  private promiseOf({ start, readyAt }: Lease): number {
    return start - this.site.now < this.safeSeconds ? readyAt : start;
  }

  private track(request: Request, lease: Lease): Booking {
    const { id, start } = lease;
    const onDemand = start - this.site.now < ON_DEMAND_SECONDS;
    this.booked++;
    if (request.entry !== null) this.bookedFromWaitlist++;
    request.booking = {
      id,
      firstStart: start,
      start,
      promisedAt: this.promiseOf(lease),
      onDemand,
      amounts: null,
    };
    this.planRelease(request, request.booking);
    return request.booking;
  }

  /** A holder who releases a lease early uses it for the same time, whenever it starts. */
  private planRelease(request: Request, booking: Booking): void {
    const { trace, wanted } = request;
    const { start } = booking;
    if (trace.releasedAt === null || trace.releasedAt <= wanted) return;
    // A lease only ever moves up, so the alarm of its latest move rings first, and the others find it gone.
    this.site.setAlarm(trace.releasedAt + start - wanted, (draft) =>
      giveUp(draft, request, isUnfinishedLease),
    );
  }

  private observe(lease: Lease): void {
    const { now } = this.site;
    const request = this.requests.get(lease.name ?? '');
    if (!request) return;
    const booking = request.booking ?? this.track(request, lease);
    if (lease.start < booking.start) {
      booking.start = lease.start;
      booking.promisedAt = this.promiseOf(lease);
      this.planRelease(request, booking);
    }
    if (isUsable(lease) && booking.amounts === null) {
      booking.amounts = this.site.amountsOf(allocationsOf(lease));
      this.usage.add('leased', booking.amounts, 1, now);
      this.noteDelay(booking);
      this.waits.push(booking.start - request.wanted);
      if (booking.start < booking.firstStart) this.movesUp.push(booking.firstStart - booking.start);
    } else if (!isUnfinishedLease(lease)) {
      if (booking.amounts === null) this.endWait(booking);
      else this.usage.add('leased', booking.amounts, -1, now);
      this.requests.delete(lease.name ?? '');
    }
  }

  /** Records the delay of a lease that stops waiting without having become active. */
  private endWait(booking: Booking): void {
    if (booking.start < this.site.now) this.noteDelay(booking);
  }

  private noteDelay({ start, promisedAt, onDemand }: Booking): void {
    const { now } = this.site;
    if (now > promisedAt) this.late++;
    if (onDemand) this.onDemandDelays.push(now - start);
  }
}

/** Withdraws a request's entry, or deletes its lease if `isDue` says so. */
function giveUp(draft: Draft, { entry, booking }: Request, isDue: (lease: Lease) => boolean): void {
  const waited = entry === null ? undefined : draft.find('waitlist', entry);
  // An earlier alarm of the same decision may just have booked the entry, which no listener knows yet.
  const lease = draft.find('leases', booking?.id ?? waited?.lease ?? '');
  if (lease && isDue(lease)) deleteLease(draft, SITE_ADMIN, lease.id);
  else if (waited) withdrawEntry(draft, SITE_ADMIN, waited.id);
}
