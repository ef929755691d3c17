// Healing finds new capacity for the leases whose allocations are broken.
import type { Window } from '../../capacity/interval-tree.ts';
import { type Allocation, type CopyId, copyIdOf } from '../../model/allocation.ts';
import { allocationsOf, endOf, type Lease, withReservations } from '../../model/lease.ts';
import { isOpenLease } from '../../model/lease-status.ts';
import { itemNamesOf } from '../../model/provider.ts';
import type { Reservation } from '../../model/reservation.ts';
import { elementAt, groupBy, sortedBy, valueAt } from '../../model/values/lists.ts';
import { tryToAdmit } from '../admission/admit.ts';
import { isProviderLost, reassessLeases } from '../admission/broken-allocations.ts';
import { relocationRequest } from '../admission/request.ts';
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
import { quickBudgetOf } from '../state/work.ts';
import { reviseLease } from '../transitions/lease.ts';

/** The steps that the repair of one lease may take. After those it makes only moves that are sure to be quick. */
const REPAIR_BUDGET = 100_000;
/** Storing a repaired lease is about this many steps of work. */
const STEPS_PER_REPAIR = 400;

/** Whether any of the freed capacity is on a provider, and in a window, that the lease could use. */
function mightUseFreed(view: View, lease: Lease, unbooked: ReadonlyMap<Schedule, Window>): boolean {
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
 * Marks the allocations that a change of providers or maintenance has broken or restored. Then it repairs the
 * leases that are newly broken, and those that freed capacity may help. Leases in use come first, then the
 * oldest. Repairs that one small budget does not cover go on the agenda.
 */
export function healLeases(
  draft: Draft,
  altered: readonly Schedule[],
  unbooked: ReadonlyMap<Schedule, Window>,
): void {
  const { needingRepair: ailing, records, inventory } = draft.state;
  if (altered.length === 0 && ailing.size === 0) return;
  const current = (id: string): Lease => valueAt(records.leases, id);
  const wasDegraded = new Set([...ailing].filter((id) => current(id).degraded));
  const suspect = [...wasDegraded]
    .flatMap((id) => allocationsOf(current(id)))
    .flatMap(({ broken, provider }) => (broken ? inventory.get(provider) : []))
    .filter((schedule) => unbooked.has(schedule));
  const marked = new Map<string, Lease>();
  for (const lease of reassessLeases(draft, new Set([...altered, ...suspect]))) {
    marked.set(lease.id, draft.revise('leases', lease, lease.degraded ? null : 'lease.updated'));
  }
  const toRepair = [...ailing]
    .map(current)
    .filter(
      (lease) =>
        leaseEndsAt(lease) > draft.now &&
        !lease.owedRepair &&
        (marked.has(lease.id) || mightUseFreed(draft, lease, unbooked)),
    );
  // A what-if has no later turn, so it does all its repairs at once.
  const putOff = repairSome(draft, toRepair, draft.state.journal.isOpen ? Infinity : quickBudgetOf(draft));
  for (const { id } of putOff) {
    const lease = current(id);
    const owedRepair = { since: draft.now, isNew: lease.degraded && !wasDegraded.has(id) };
    if (!lease.owedRepair) draft.put('leases', { ...lease, owedRepair });
  }
  for (const lease of [...marked.keys()].map(current).filter(({ degraded }) => degraded)) {
    if (lease.owedRepair?.isNew) continue;
    draft.revise('leases', lease, wasDegraded.has(lease.id) ? 'lease.updated' : 'lease.degraded');
  }
}

/** A lease that is about to start cannot wait, because it may no longer move once it is in use. */
function isAboutToStart({ now }: View, { status, start }: Lease): boolean {
  return status === 'pending' && start <= now;
}

/** Repairs leases until the steps are spent, and returns those that must wait for a later turn. */
function repairSome(draft: Draft, leases: readonly Lease[], steps: number): Lease[] {
  let stepsLeft = steps;
  return sortedBy(leases, ({ activeSince, serial }) => [Number(activeSince === null), serial]).filter(
    (lease) => {
      if (stepsLeft <= 0 && !isAboutToStart(draft, lease)) return true;
      const budget = { steps: REPAIR_BUDGET };
      if (isOpenLease(lease) && leaseEndsAt(lease) > draft.now)
        repairLease(draft, draft.latest('leases', lease), budget);
      stepsLeft -= STEPS_PER_REPAIR + REPAIR_BUDGET - budget.steps;
      return false;
    },
  );
}

/** Makes the next slice of the repairs that were put off. The others stay on the agenda. */
export function repairOwed(draft: Draft): void {
  const { needingRepair, records } = draft.state;
  const owed = [...needingRepair]
    .map((id) => valueAt(records.leases, id))
    .filter(({ owedRepair }) => owedRepair);
  const putOff = new Set(repairSome(draft, owed, quickBudgetOf(draft)));
  for (const before of owed.filter((lease) => !putOff.has(lease))) {
    const lease = { ...draft.latest('leases', before), owedRepair: null };
    if (lease.degraded && before.owedRepair?.isNew) draft.revise('leases', lease, 'lease.degraded');
    else draft.put('leases', lease);
  }
}

/**
 * A copy that needs a new allocation. `index` is its reservation, and `from` is its current allocation, if it
 * has one.
 */
interface Vacancy {
  readonly index: number;
  readonly copyId: CopyId;
  readonly from?: Allocation;
}

/** The steps that the repair of one lease may still spend on moving other leases. */
interface Budget {
  steps: number;
}

function vacanciesOf(lease: Lease, isVacated: (allocation: Allocation) => boolean): Vacancy[] {
  return lease.reservations.flatMap(({ allocations }, index) =>
    allocations.filter(isVacated).map((from) => ({ index, copyId: copyIdOf(from), from })),
  );
}

/**
 * Whether a copy must stay on its provider. A copy in use leaves only if the provider is lost (promise 4 in
 * docs/concepts.md). Nothing runs on a standby, so a standby may always move.
 */
function mustStay({ state }: View, lease: Lease, allocation: Allocation): boolean {
  const { provider } = state.inventory.get(allocation.provider);
  return isHandedOver(lease, allocation) && !allocation.role && !isProviderLost(provider, lease, allocation);
}

/** Returns a request for other items or CPUs on the same provider. It keeps the items that still work. */
function requestInPlace(trial: Trial, { index, copyId }: Vacancy, from: Allocation): PlacementRequest {
  const { shape } = trial.scheduleOf(from);
  const working = Object.entries(from.items ?? {}).map(([className, names]) => [
    className,
    names.filter((name) => itemNamesOf(shape.items, className).includes(name)),
  ]);
  return tiedToProvider(
    trial,
    requestCopies(trial, trial.subject, index, [copyId]),
    from,
    Object.fromEntries(working),
  );
}

function requestsToFill(trial: Trial, vacancies: readonly Vacancy[]): PlacementRequest[] {
  const lease = trial.subject;
  const isInPlace = ({ from }: Vacancy): boolean => from !== undefined && mustStay(trial.view, lease, from);
  // A whole host that has shrunk would fit again as a smaller whole host, which is not what was promised.
  const shrunk = new Set(
    vacancies.flatMap(({ from }) =>
      from?.whole && !trial.scheduleOf(from).shape.canStillHold(from) ? from.provider : [],
    ),
  );
  const free = groupBy(
    vacancies.filter((vacancy) => !isInPlace(vacancy)),
    ({ index }) => index,
  );
  const requests = [
    ...vacancies.flatMap((vacancy) =>
      vacancy.from && isInPlace(vacancy) ? requestInPlace(trial, vacancy, vacancy.from) : [],
    ),
    ...[...free].flatMap(([index, own]) =>
      requestSubjectCopies(
        trial,
        index,
        own.map(({ copyId }) => copyId),
      ),
    ),
  ];
  return requests.map((request) => ({
    ...request,
    candidates:
      shrunk.size > 0 ? request.candidates.narrowed(({ name }) => !shrunk.has(name)) : request.candidates,
    // A new standby must not make the lease wait for jobs.
    readyBy: request.copies.every(({ role }) => role)
      ? Math.max(request.start, lease.readyAt)
      : request.readyBy,
  }));
}

/** The repair of one lease. `lease` is always its latest version. */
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
    const slots = new Set(vacancies.map(({ index, copyId }) => slotOf(index, copyId)));
    const leaves = (allocation: Allocation, index: number): boolean => slots.has(slotOf(index, allocation));
    const request = relocationRequest(this.lease, leaves, (trial) => requestsToFill(trial, vacancies));
    const outcome = tryToAdmit(this.draft, request, { budget: Math.max(0, this.budget.steps) });
    this.budget.steps -= outcome.steps;
    if ('lease' in outcome) this.store(outcome.lease);
    return 'lease' in outcome;
  }

  /** Fills the vacancies one by one after `fill` has failed, until the budget is spent. */
  fillEach(vacancies: readonly Vacancy[]): void {
    const failedReservations = new Set<number>();
    for (const vacancy of vacancies.length > 1 ? vacancies : []) {
      const isAlike = this.isInterchangeable(vacancy);
      if (this.budget.steps <= 0 || (isAlike && failedReservations.has(vacancy.index))) continue;
      if (!this.fill([vacancy]) && isAlike) failedReservations.add(vacancy.index);
    }
  }

  /**
   * Whether the copy asks for the same as the reservation's other lost copies, and frees nothing of use. If
   * one such copy finds no place, none will.
   */
  private isInterchangeable({ index, from }: Vacancy): boolean {
    const { items, standby } = elementAt(this.lease.reservations, index);
    if (!from || items || standby) return false;
    return isProviderLost(this.draft.state.inventory.get(from.provider).provider, this.lease, from);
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

/**
 * Repairs a lease in four steps, the least disruptive first:
 * 1. Broken copies get other items or CPUs on the same provider.
 * 2. Standbys take over.
 * 3. Broken copies move. A lease that has never been active moves as a whole if `together` or `apart` needs
 * that.
 * 4. New standbys replace those that took over.
 */
function repairLease(draft: Draft, stored: Lease, budget: Budget): void {
  const repair = new Repair(draft, stored, budget);
  const stays = (allocation: Allocation): boolean => mustStay(draft, repair.lease, allocation);
  const hasFailed = (allocation: Allocation): boolean =>
    !stays(allocation) || !isUnderMaintenance(draft, stored, allocation);
  const inPlace = vacanciesOf(
    stored,
    (each) => each.broken === true && !each.whole && stays(each) && hasFailed(each),
  );
  if (!repair.fill(inPlace)) repair.fillEach(inPlace);

  const takenOver = withStandbysInPlace(repair.lease, hasFailed);
  if (takenOver) repair.store(takenOver);

  const broken = vacanciesOf(repair.lease, (each) => each.broken === true && !stays(each));
  const mayMoveAsOne = (): boolean =>
    stored.activeSince === null &&
    hasRelations(draft.state.inventory, stored) &&
    allocationsOf(repair.lease).length > broken.length;
  if (!repair.fill(broken) && !(mayMoveAsOne() && repair.fill(vacanciesOf(repair.lease, () => true))))
    repair.fillEach(broken);

  const standbys = repair.lease.reservations.flatMap((reservation, index) =>
    missingStandbys(reservation).map((copyId) => ({ index, copyId })),
  );
  if (!repair.fill(standbys)) repair.fillEach(standbys);
}

/** Returns the standbys that a reservation should have and has not. */
function missingStandbys({ standby, allocations }: Reservation): CopyId[] {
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

/**
 * Returns the lease with a working standby in place of each failed copy, or null if no standby can take over.
 */
function withStandbysInPlace(lease: Lease, hasFailed: (allocation: Allocation) => boolean): Lease | null {
  const reservations = lease.reservations.map((reservation) => takenOver(reservation, hasFailed));
  const isChanged = reservations.some((reservation, index) => reservation !== lease.reservations[index]);
  return isChanged ? withReservations(lease, reservations) : null;
}
