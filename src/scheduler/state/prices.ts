// Works out what leases and jobs pay. A draft prices each lease that it stores, so no command has to.
import type { EventType } from '../../model/event-types.ts';
import type { Job } from '../../model/job.ts';
import { allocatedSince, allocationsOf, endOf, type Lease } from '../../model/lease.ts';
import { isOpenLease, isUnderWay } from '../../model/lease-status.ts';
import { amountHeld, type ProviderShare } from '../../model/limit.ts';
import { providerLookup } from '../../model/provider.ts';
import {
  type HourlyCosts,
  hourlyTotal,
  type LeasePrice,
  NO_RATES,
  type Price,
  type Rate,
  type Rates,
  spentAfter,
} from '../../model/rates.ts';
import { copiesOf, hasChangeTo, lacksStandby, type Reservation } from '../../model/reservation.ts';
import { ratesAt, settingOf } from '../../model/settings.ts';
import { holdsAlike } from '../../model/usage.ts';
import { plainAmount } from '../../model/values/amounts.ts';
import { groupBy } from '../../model/values/lists.ts';
import { matches, parseSelector, type Selector } from '../../model/values/selectors.ts';
import type { State } from './state.ts';

const selectors = new WeakMap<Rate, Selector>();

function selectorOf(rate: Rate): Selector {
  const selector = selectors.get(rate) ?? parseSelector(rate.where ?? '');
  selectors.set(rate, selector);
  return selector;
}

function withoutFree(costs: Iterable<readonly [string, number]>): HourlyCosts {
  return Object.fromEntries([...costs].filter(([, cost]) => cost > 0));
}

/** Returns what an hour of a share costs by the rates alone. */
function listedCosts(
  state: State,
  rates: Rates,
  share: ProviderShare,
  use: 'leased' | 'borrowed',
): HourlyCosts {
  const lookup = providerLookup(state.inventory.get(share.provider).provider);
  const costs = new Map<string, number>();
  for (const rate of rates.items) {
    const amount = amountHeld(share, rate.class);
    if (amount > 0 && !costs.has(rate.class) && matches(selectorOf(rate), lookup))
      costs.set(rate.class, plainAmount(rate.class, amount) * rate[use]);
  }
  return withoutFree(costs);
}

/** Returns the price of a job that starts a run. Each run pays the rates of its start, and an inside job nothing. */
export function priceOfRun(state: State, job: Job, shares: readonly ProviderShare[]): Price | null {
  const rates = settingOf(state.records.settings, 'rates')?.value;
  if (job.lease !== null || !rates || (rates.items.length === 0 && !job.price)) return null;
  return {
    currency: rates.currency ?? job.price?.currency ?? null,
    hourly: shares.map((share) => listedCosts(state, rates, share, 'borrowed')),
    spent: job.price?.spent ?? 0,
  };
}

function firstPrice(state: State, lease: Lease): LeasePrice | null {
  const setting = settingOf(state.records.settings, 'rates');
  if (!setting || setting.value.items.length === 0) return null;
  const hourly = allocationsOf(lease).map((share) => listedCosts(state, setting.value, share, 'leased'));
  return { currency: setting.value.currency, hourly, spent: 0, rates: setting.version, standbyCredit: 0 };
}

interface PricedShare {
  readonly share: ProviderShare;
  readonly costs: HourlyCosts;
}

/** A share that stays on its provider keeps its price for each unit. Only a class that it gains is looked up. */
function costsOfStaying(before: PricedShare, share: ProviderShare, listed: HourlyCosts): HourlyCosts {
  const gained = Object.entries(listed).filter(([name]) => amountHeld(before.share, name) === 0);
  const kept = Object.entries(before.costs).map(
    ([name, cost]) => [name, cost * (amountHeld(share, name) / amountHeld(before.share, name))] as const,
  );
  return withoutFree([...kept, ...gained]);
}

function asksTheSame(before: Reservation, after: Reservation): boolean {
  return (
    copiesOf(before) === copiesOf(after) &&
    Boolean(before.standby) === Boolean(after.standby) &&
    !hasChangeTo('resize', before, after) &&
    !hasChangeTo('recheck', before, after)
  );
}

/** Returns each reservation's shares with their costs, by the reservation's id. */
function pricedShares({ reservations }: Lease, { hourly }: Price): Map<string, PricedShare[]> {
  let index = 0;
  return new Map(
    reservations.map(({ id, allocations }) => [
      id,
      allocations.map((share) => ({ share, costs: hourly[index++] ?? {} })),
    ]),
  );
}

/**
 * Prices a lease whose shares have changed. The shares that have moved may together cost what those that they
 * replace did, and are made cheaper if they would cost more. What the holder asks for anew costs what the
 * lease's own rates say.
 */
function repriced(state: State, before: Lease, price: LeasePrice, lease: Lease, isMove: boolean): LeasePrice {
  const rates = ratesAt(state.records.settings, price.rates) ?? NO_RATES;
  const sharesBefore = pricedShares(before, price);
  let allowed = price.standbyCredit;
  const shares = lease.reservations.flatMap((reservation) => {
    const earlier = before.reservations.find(({ id }) => id === reservation.id);
    const isCapped = earlier !== undefined && (isMove || asksTheSame(earlier, reservation));
    const left = groupBy(sharesBefore.get(reservation.id) ?? [], ({ share }) => share.provider);
    const priced = reservation.allocations.map((share) => {
      const listed = listedCosts(state, rates, share, 'leased');
      const staying = left.get(share.provider)?.shift();
      return {
        costs: staying ? costsOfStaying(staying, share, listed) : listed,
        hasMoved: isCapped && !staying,
      };
    });
    if (isCapped) allowed += hourlyTotal([...left.values()].flat().map(({ costs }) => costs));
    return priced;
  });
  const asked = hourlyTotal(shares.flatMap(({ costs, hasMoved }) => (hasMoved ? [costs] : [])));
  const lowered = (costs: HourlyCosts): HourlyCosts =>
    withoutFree(Object.entries(costs).map(([name, cost]) => [name, (cost * allowed) / asked]));
  return {
    ...price,
    hourly: shares.map(({ costs, hasMoved }) => (hasMoved && asked > allowed ? lowered(costs) : costs)),
    standbyCredit: lease.reservations.some(lacksStandby) ? Math.max(0, allowed - asked) : 0,
  };
}

/** Returns the price that follows from the stored version of a lease and its next version. */
function nextPrice(state: State, before: Lease, lease: Lease, isMove: boolean): LeasePrice | null {
  const { price } = before;
  if (!price || !isOpenLease(before)) return price;
  // A usage interval closes whenever a lease that is under way is resized or ends.
  const closesAt = Math.min(endOf(before), isOpenLease(lease) ? allocatedSince(lease) : endOf(lease));
  const seconds = isUnderWay(before) ? closesAt - allocatedSince(before) : 0;
  const paid = seconds > 0 ? { ...price, spent: spentAfter(price, seconds) } : price;
  return holdsAlike(before, lease) ? paid : repriced(state, before, paid, lease, isMove);
}

/** Returns a lease with the price that it has once it is stored with this event. */
export function withPrice(state: State, lease: Lease, event: EventType | null = null): Lease {
  const before = state.records.leases.get(lease.id);
  if (!before && !isOpenLease(lease)) return lease;
  const price = before ? nextPrice(state, before, lease, event === 'lease.moved') : firstPrice(state, lease);
  return price === lease.price ? lease : { ...lease, price };
}
