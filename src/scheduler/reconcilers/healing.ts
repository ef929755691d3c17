import type { Window } from '../../capacity/interval-tree.ts';
import { type Allocation, type CopyId, copyIdOf } from '../../model/allocation.ts';
import { allocationsOf, endOf, type Lease, withReservations } from '../../model/lease.ts';
import { itemNamesOf } from '../../model/provider.ts';
import type { Reservation } from '../../model/reservation.ts';
import { groupBy, sortedBy } from '../../model/values/lists.ts';
import { tryToAdmit } from '../admission/admit.ts';
import { isLost, reassessed } from '../admission/damage.ts';
import { requestToRehouse } from '../admission/request.ts';
import { candidatesFor } from '../placement/candidates/candidates.ts';
import { needOf } from '../placement/candidates/need.ts';
import {
  type PlacementRequest,
  requestCopies,
  requestSubjectCopies,
  tiedToProvider,
} from '../placement/request/request.ts';
import type { Trial } from '../placement/request/trial.ts';
import { hasRelations } from '../placement/search/relations.ts';
import { leaseEndsAt } from '../state/agenda.ts';
import { isHandedOver, slotOf } from '../state/booking.ts';
import type { Draft, View } from '../state/draft.ts';
import type { Schedule } from '../state/schedule.ts';
import { reviseLease } from '../transitions/lease.ts';

/** Once it is spent, the rest of a round's repairs make only the moves that are sure to be quick. */
const ROUND_BUDGET = 1_000_000;

function mightGain(view: View, lease: Lease, unbooked: ReadonlyMap<Schedule, Window>): boolean {
  const own = new Set(allocationsOf(lease).map(({ provider }) => provider));
  const candidates = lease.reservations.map((reservation) =>
    candidatesFor(view.state.inventory, needOf(view, lease, reservation)),
  );
  for (const [schedule, { start, end }] of unbooked) {
    const isUseful = own.has(schedule.name) || candidates.some((each) => each.has(schedule));
    const { cleaningSeconds } = schedule.provider;
    if (isUseful && start < endOf(lease) + cleaningSeconds && end + cleaningSeconds > lease.start)
      return true;
  }
  return false;
}

/**
 * Marks the allocations that a change of providers or maintenance has broken or restored, and repairs the
 * leases that are newly broken or for which there may be new room: those in use first, then by age.
 */
export function healLeases(
  draft: Draft,
  altered: readonly Schedule[],
  unbooked: ReadonlyMap<Schedule, Window>,
): void {
  const { needingRepair: ailing, records, inventory } = draft.state;
  if (altered.length === 0 && ailing.size === 0) return;
  const current = (id: string): Lease => records.leases.get(id) as Lease;
  const wasDegraded = new Set([...ailing].filter((id) => current(id).degraded));
  const suspect = [...wasDegraded]
    .flatMap((id) => allocationsOf(current(id)))
    .flatMap(({ broken, provider }) => (broken ? inventory.get(provider) : []))
    .filter((schedule) => unbooked.has(schedule));
  const marked = new Map<string, Lease>();
  for (const lease of reassessed(draft, new Set([...altered, ...suspect]))) {
    marked.set(lease.id, draft.revise('leases', lease, lease.degraded ? null : 'lease.updated'));
  }
  const patients = [...ailing]
    .map(current)
    .filter(
      (lease) =>
        leaseEndsAt(lease) > draft.now && (marked.has(lease.id) || mightGain(draft, lease, unbooked)),
    );
  const budget = { steps: ROUND_BUDGET };
  for (const { id } of sortedBy(patients, ({ activeSince, serial }) => [
    Number(activeSince === null),
    serial,
  ])) {
    repairLease(draft, current(id), budget);
  }
  for (const lease of [...marked.keys()].map(current).filter(({ degraded }) => degraded)) {
    draft.revise('leases', lease, wasDegraded.has(lease.id) ? 'lease.updated' : 'lease.degraded');
  }
}

/** A copy that needs a place, and the one that it has, if any. */
interface Vacancy {
  readonly index: number;
  readonly seat: CopyId;
  readonly from?: Allocation;
}

/** The steps that the repairs of one round may still spend on moving other leases. */
interface Budget {
  steps: number;
}

function vacanciesOf(lease: Lease, isVacated: (allocation: Allocation) => boolean): Vacancy[] {
  return lease.reservations.flatMap(({ allocations }, index) =>
    allocations.filter(isVacated).map((from) => ({ index, seat: copyIdOf(from), from })),
  );
}

/** Promise 4: what is in use leaves its provider only when that is down, or has failed it. Nothing runs on a standby. */
function isRooted({ state }: View, lease: Lease, allocation: Allocation): boolean {
  const { provider } = state.inventory.get(allocation.provider);
  return isHandedOver(lease, allocation) && !allocation.role && !isLost(provider, lease, allocation);
}

/** Asks for other items or CPUs on the same provider, keeping the items that still work. */
function askInPlace(trial: Trial, { index, seat }: Vacancy, from: Allocation): PlacementRequest {
  const { shape } = trial.scheduleOf(from);
  const working = Object.entries(from.items ?? {}).map(([className, names]) => [
    className,
    names.filter((name) => itemNamesOf(shape.items, className).includes(name)),
  ]);
  return tiedToProvider(
    trial,
    requestCopies(trial, trial.subject, index, [seat]),
    from,
    Object.fromEntries(working),
  );
}

function asksToFill(trial: Trial, vacancies: readonly Vacancy[]): PlacementRequest[] {
  const lease = trial.subject;
  const isInPlace = ({ from }: Vacancy): boolean => from !== undefined && isRooted(trial.view, lease, from);
  // A whole host that has shrunk would fit again as a smaller whole, which is not what was promised.
  const shrunk = new Set(
    vacancies.flatMap(({ from }) =>
      from?.whole && !trial.scheduleOf(from).shape.canStillHold(from) ? from.provider : [],
    ),
  );
  const free = groupBy(
    vacancies.filter((vacancy) => !isInPlace(vacancy)),
    ({ index }) => index,
  );
  const asks = [
    ...vacancies.filter(isInPlace).map((vacancy) => askInPlace(trial, vacancy, vacancy.from as Allocation)),
    ...[...free].flatMap(([index, own]) =>
      requestSubjectCopies(
        trial,
        index,
        own.map(({ seat }) => seat),
      ),
    ),
  ];
  return asks.map((ask) => ({
    ...ask,
    candidates: shrunk.size > 0 ? ask.candidates.narrowed(({ name }) => !shrunk.has(name)) : ask.candidates,
    // A spare is not worth making the lease wait for.
    readyBy: ask.copies.every(({ role }) => role) ? Math.max(ask.start, lease.readyAt) : ask.readyBy,
  }));
}

/** Repairs one lease as far as it can. */
class Repair {
  lease: Lease;
  private readonly draft: Draft;
  private readonly budget: Budget;

  constructor(draft: Draft, lease: Lease, budget: Budget) {
    this.draft = draft;
    this.lease = lease;
    this.budget = budget;
  }

  /** Fills all of the vacancies, or none. */
  fill(vacancies: readonly Vacancy[]): boolean {
    if (vacancies.length === 0) return true;
    const slots = new Set(vacancies.map(({ index, seat }) => slotOf(index, seat)));
    const leaves = (allocation: Allocation, index: number): boolean => slots.has(slotOf(index, allocation));
    const request = requestToRehouse(this.lease, leaves, (trial) => asksToFill(trial, vacancies));
    const outcome = tryToAdmit(this.draft, request, { budget: Math.max(0, this.budget.steps) });
    this.budget.steps -= outcome.steps;
    if ('lease' in outcome) this.store(outcome.lease);
    return 'lease' in outcome;
  }

  /** Fills as many as it can, and no more once the budget is spent. */
  fillEach(vacancies: readonly Vacancy[]): void {
    const hopeless = new Set<number>();
    for (const vacancy of vacancies.length > 1 ? vacancies : []) {
      const isAlike = this.isLikeItsSiblings(vacancy);
      if (this.budget.steps <= 0 || (isAlike && hopeless.has(vacancy.index))) continue;
      if (!this.fill([vacancy]) && isAlike) hopeless.add(vacancy.index);
    }
  }

  /** Such copies of a reservation ask for the same and free nothing of use, so where one finds no place, none will. */
  private isLikeItsSiblings({ index, from }: Vacancy): boolean {
    const { items, standby } = this.lease.reservations[index] as Reservation;
    if (!from || items || standby) return false;
    return isLost(this.draft.state.inventory.get(from.provider).provider, this.lease, from);
  }

  store(lease: Lease): void {
    this.lease = reviseLease(this.draft, lease, 'lease.moved');
  }
}

function isUnderMaintenance({ state, now }: View, lease: Lease, { provider }: Allocation): boolean {
  const bookings = state.inventory
    .get(provider)
    .bookings.overlapping(Math.max(now, lease.start), endOf(lease));
  return bookings.some(({ kind }) => kind === 'maintenance');
}

/** Mends what is broken where it is, then by standbys, then by moving it; and finds the standbys that are owed. */
export function repairLease(draft: Draft, stored: Lease, budget: Budget): void {
  const repair = new Repair(draft, stored, budget);
  const rooted = (allocation: Allocation): boolean => isRooted(draft, repair.lease, allocation);
  const hasFailed = (allocation: Allocation): boolean =>
    !rooted(allocation) || !isUnderMaintenance(draft, stored, allocation);
  const inPlace = vacanciesOf(
    stored,
    (each) => each.broken === true && !each.whole && rooted(each) && hasFailed(each),
  );
  if (!repair.fill(inPlace)) repair.fillEach(inPlace);

  const takenOver = withStandbysInPlace(repair.lease, hasFailed);
  if (takenOver) repair.store(takenOver);

  const broken = vacanciesOf(repair.lease, (each) => each.broken === true && !rooted(each));
  const mayMoveAsOne = (): boolean =>
    stored.activeSince === null &&
    hasRelations(draft.state.inventory, stored) &&
    allocationsOf(repair.lease).length > broken.length;
  if (!repair.fill(broken) && !(mayMoveAsOne() && repair.fill(vacanciesOf(repair.lease, () => true))))
    repair.fillEach(broken);

  const owed = repair.lease.reservations.flatMap((reservation, index) =>
    missingStandbys(reservation).map((seat) => ({ index, seat })),
  );
  if (!repair.fill(owed)) repair.fillEach(owed);
}

/** The standbys that a reservation is owed. */
export function missingStandbys({ standby, allocations }: Reservation): CopyId[] {
  if (!standby) return [];
  const covered = new Set(allocations.flatMap(({ copy, role }) => (role ? copy : [])));
  return allocations.flatMap(({ copy }) => (covered.has(copy) ? [] : { copy, role: 'standby' as const }));
}

function takenOver(reservation: Reservation, hasFailed: (allocation: Allocation) => boolean): Reservation {
  const { allocations } = reservation;
  const standbys = new Map(
    allocations.flatMap((each) => (each.role && !each.broken ? [[each.copy, each]] : [])),
  );
  const promoted = new Set<Allocation>();
  const replaced = allocations.map((allocation) => {
    const standby =
      !allocation.role && allocation.broken && hasFailed(allocation) && standbys.get(allocation.copy);
    if (!standby) return allocation;
    promoted.add(standby);
    const { role: _, ...primary } = standby;
    return primary;
  });
  return promoted.size > 0
    ? { ...reservation, allocations: replaced.filter((each) => !promoted.has(each)) }
    : reservation;
}

/** The lease with a sound standby in place of each copy that has failed, or null if there is none such. */
export function withStandbysInPlace(
  lease: Lease,
  hasFailed: (allocation: Allocation) => boolean,
): Lease | null {
  const reservations = lease.reservations.map((reservation) => takenOver(reservation, hasFailed));
  const isChanged = reservations.some((reservation, index) => reservation !== lease.reservations[index]);
  return isChanged ? withReservations(lease, reservations) : null;
}
