// The rules that make the place of one copy depend on the places of others.
import type { Allocation, CopyId } from '../../../model/allocation.ts';
import { endOf, type Lease } from '../../../model/lease.ts';
import type { FilterName } from '../../../model/provider.ts';
import type { Reservation } from '../../../model/reservation.ts';
import { reservationIndexOf } from '../../state/booking.ts';
import { defined } from '../../state/invariants.ts';
import type { Inventory } from '../../state/inventory.ts';
import type { Schedule } from '../../state/schedule.ts';
import { type Candidates, labelValueOf } from '../candidates/candidates.ts';
import { type PlacementRequest, reservationAt } from '../request/request.ts';
import type { Trial } from '../request/trial.ts';

/** A reservation, and the lease that it is in. */
export interface Peer {
  readonly lease: Lease;
  readonly index: number;
  readonly reservation: Reservation;
}

/**
 * Returns the other reservations of a reservation's group that overlap it. The subject counts as it would
 * become.
 */
export function peersOf({ view, subject }: Trial, { lease, index, reservation: { group } }: Peer): Peer[] {
  if (group === undefined) return [];
  const { groups, records } = view.state;
  const [start, end] = [Math.max(lease.start, view.now), endOf(lease)];
  const stored = groups
    .overlapping(lease.project, group, start, end)
    .filter(({ leaseId }) => leaseId !== subject.id)
    .map((member) => ({
      lease: defined(records.leases.get(member.leaseId), 'the lease of a group member'),
      index: member.index,
    }));
  const isSubjectNear = subject.project === lease.project && subject.start < end && start < endOf(subject);
  const wanted = isSubjectNear ? subject.reservations.map((_, at) => ({ lease: subject, index: at })) : [];
  return [...stored, ...wanted]
    .map((peer) => ({ ...peer, reservation: reservationAt(peer.lease, peer.index) }))
    .filter(
      (peer) => peer.reservation.group === group && (peer.lease.id !== lease.id || peer.index !== index),
    );
}

/** Returns a reservation's allocations at this point of a trial. */
function allocationsNow(trial: Trial, { lease, index }: Peer): Allocation[] {
  return trial
    .bookingsOf(lease.id)
    .filter((booking) => reservationIndexOf(booking) === index)
    .map(({ allocation }) => allocation);
}

export type Violation = Extract<FilterName, 'reach' | 'together' | 'apart' | 'standby'>;

class Tally<T> extends Map<T, number> {
  count(key: T, sign: 1 | -1): void {
    const count = (this.get(key) ?? 0) + sign;
    if (count === 0) this.delete(key);
    else this.set(key, count);
  }
}

/** The values of a label that the next copy must share, or must not. */
interface Rule {
  readonly kind: 'together' | 'apart';
  readonly label: string;
  readonly values: Tally<string | undefined>;
}

function rulesOf(reservation: Reservation): Rule[] {
  return (['together', 'apart'] as const).flatMap((kind) => {
    const label = reservation[kind];
    return label === undefined ? [] : { kind, label, values: new Tally() };
  });
}

function breaks({ kind, label, values }: Rule, schedule: Schedule): boolean {
  const value = labelValueOf(schedule, label);
  if (value === undefined) return true;
  return kind === 'apart' ? values.has(value) : values.size > Number(values.has(value));
}

/** Whether a lease could get a pool that only some hosts can reach. */
function dependsOnReach(inventory: Inventory, lease: Lease): boolean {
  const classesOf = ({ provider }: Schedule): string[] =>
    provider.attachedTo === null ? [] : Object.keys(provider.resources);
  const attached = inventory.memo(
    'classes of attached pools',
    () => new Set(inventory.matching().flatMap(classesOf)),
  );
  return (
    attached.size > 0 &&
    lease.reservations.some(({ resources = {} }) => Object.keys(resources).some((name) => attached.has(name)))
  );
}

/** Whether the place of one of a lease's copies can depend on that of another copy. */
export function hasRelations(inventory: Inventory, lease: Lease): boolean {
  const isBound = ({ together, apart, group, standby }: Reservation): boolean =>
    (together ?? apart ?? group) !== undefined || standby === true;
  return lease.reservations.some(isBound) || dependsOnReach(inventory, lease);
}

/**
 * Checks a provider for a reservation's next copy against the copies that are placed so far, in its lease and
 * its group. The rules are `together`, `apart`, standby pairs, and that every host reaches every pool.
 */
export class Relations {
  private readonly inventory: Inventory;
  private readonly ownRules: Rule[] = [];
  private readonly peerRules: Rule[] = [];
  private readonly hosts = new Tally<Schedule>();
  private readonly pools = new Tally<Schedule>();
  /** The provider of each copy whose standby pair is still incomplete. */
  private readonly twins = new Map<number, string>();
  private readonly hasStandby: boolean;
  private readonly mindsReach: boolean;

  constructor(trial: Trial, own: Peer & Pick<PlacementRequest, 'skipsRelations'>) {
    this.inventory = trial.view.state.inventory;
    this.hasStandby = own.reservation.standby === true;
    this.mindsReach = !trial.ignores('reach') && dependsOnReach(this.inventory, own.lease);
    if (own.skipsRelations || !hasRelations(this.inventory, own.lease)) return;
    this.ownRules = rulesOf(own.reservation);
    for (const peer of peersOf(trial, own)) {
      const rules = rulesOf(peer.reservation);
      this.peerRules.push(...rules);
      for (const allocation of allocationsNow(trial, peer))
        this.countValues([...rules, ...this.ownRules], allocation, 1);
    }
    for (const { allocation, reservation } of trial.bookingsOf(own.lease.id)) {
      if (reservation?.id === own.reservation.id) this.count(allocation, 1);
      else this.countReach(allocation, 1);
    }
  }

  /** The values that copies placed so far have of the reservation's `together` label. */
  get togetherValues(): (string | undefined)[] {
    return [...(this.ownRules.find(({ kind }) => kind === 'together')?.values.keys() ?? [])];
  }

  /** Adds a placed copy of the reservation to the counts, or with -1 removes it. */
  count(allocation: Allocation, sign: 1 | -1): void {
    this.countValues(this.ownRules, allocation, sign);
    this.countReach(allocation, sign);
    if (!this.hasStandby) return;
    const { copy, provider } = allocation;
    if (sign > 0 && !this.twins.has(copy)) this.twins.set(copy, provider);
    else if (sign < 0 && this.twins.get(copy) === provider) this.twins.delete(copy);
  }

  violation(schedule: Schedule, { copy }: CopyId): Violation | undefined {
    if (this.mindsReach && !this.isWithinReach(schedule)) return 'reach';
    const isBroken = (rule: Rule): boolean => breaks(rule, schedule);
    const rule = this.ownRules.find(isBroken) ?? this.peerRules.find(isBroken);
    return rule?.kind ?? (this.twins.get(copy) === schedule.name ? 'standby' : undefined);
  }

  /**
   * Yields all the candidates, and then subsets whose hosts and pools reach each other. The subsets are
   * needed because a badly placed first copy can rule out the rest.
   */
  *byReach(candidates: Candidates): Generator<Candidates> {
    yield candidates;
    const isHost = ({ provider }: Schedule): boolean => provider.kind === 'host';
    const selectors = new Set(
      this.mindsReach ? candidates.all.flatMap(({ provider }) => provider.attachedTo ?? []) : [],
    );
    if (selectors.size === 0 || !candidates.all.some(isHost)) return;
    yield candidates.narrowed(({ provider }) => provider.attachedTo === null);
    yield candidates.narrowed((each) => !isHost(each));
    for (const selector of selectors) {
      const reaching = this.inventory.matchingSet(selector);
      yield candidates.narrowed((each) =>
        isHost(each) ? reaching.has(each) : (each.provider.attachedTo ?? selector) === selector,
      );
    }
  }

  private isWithinReach(schedule: Schedule): boolean {
    const reaches = (host: Schedule, { provider: { attachedTo } }: Schedule): boolean =>
      attachedTo === null || this.inventory.matchingSet(attachedTo).has(host);
    return schedule.provider.kind === 'host'
      ? [...this.pools.keys()].every((pool) => reaches(schedule, pool))
      : [...this.hosts.keys()].every((host) => reaches(host, schedule));
  }

  private countValues(rules: readonly Rule[], { provider }: Allocation, sign: 1 | -1): void {
    for (const { label, values } of rules)
      values.count(labelValueOf(this.inventory.get(provider), label), sign);
  }

  private countReach({ provider }: Allocation, sign: 1 | -1): void {
    if (!this.mindsReach) return;
    const schedule = this.inventory.get(provider);
    (schedule.provider.kind === 'host' ? this.hosts : this.pools).count(schedule, sign);
  }
}
