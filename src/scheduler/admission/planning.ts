import { allocationsOf, type Lease } from '../../model/lease.ts';
import { countAllocationsAsked } from '../../model/reservation.ts';
import { elementAt } from '../../model/values/lists.ts';
import { isSame } from '../../model/values/patch.ts';
import type { PlacementFailure } from '../placement/arrange.ts';
import { requestCopies } from '../placement/request/request.ts';
import { DEFAULT_BUDGET, Trial, type TrialOptions } from '../placement/request/trial.ts';
import { Draft, type View } from '../state/draft.ts';
import { defined } from '../state/invariants.ts';
import { Budget, mayCopy, quickBudgetOf, type Work } from '../state/work.ts';
import { findAdmission, markBroken, NoCapacity, type Outcome, storeMoves, tryToAdmit } from './admit.ts';
import { unavoidableBreach } from './limits/placement.ts';
import { LimitExceeded } from './limits/refusal.ts';
import { following, type Plan, planOf, stepsToFollow } from './plan.ts';
import { type AdmissionRequest, admissionRequestFor } from './request.ts';

// Bounds the work that a command's admissions do under the lock, and plans longer ones outside it.
//
//     the command, within its budget ──► done
//        ▲            │ NeedsPlanning: nothing has changed
//        │            ▼
//        └─ plans ── its admissions, on a copy of the site, in slices

/** Booking a copy takes about this many steps even with a plan, so these are not charged to the budget. */
const STEPS_PER_COPY = 24;
const FREE_COPIES = 256;
const STEPS_PER_LEASE = 64;
/** A plan can be overtaken by other bookings. After this many rounds the answer is `exhaustive: false`. */
const MAX_ROUNDS = 5;

/**
 * The searches of one command share `SHARED_BUDGET` steps. Once those are spent, each search still gets
 * `LEAST_BUDGET`.
 */
const SHARED_BUDGET = 4 * DEFAULT_BUDGET;
const LEAST_BUDGET = 1000;

/** Returns the budget of a command's next search, after its earlier ones have taken so many steps. */
export function budgetAfter(steps: number): number {
  return Math.min(DEFAULT_BUDGET, Math.max(LEAST_BUDGET, SHARED_BUDGET - steps));
}

/** What planning found for one admission, with the start that the command asked for, and when it asked. */
interface Planned {
  readonly start: number;
  readonly askedAt: number;
  readonly outcome: Plan | PlacementFailure;
}

/** The outcomes of a command's admissions, in the order in which the command makes them. */
export interface Plans {
  readonly round: number;
  readonly admissions: readonly (Planned | undefined)[];
}

export const NO_PLANS: Plans = { round: 0, admissions: [] };

/** A command needs more work than it may do under the lock. Plan its admissions, and then run it again. */
export class NeedsPlanning extends Error {
  readonly requests: readonly AdmissionRequest[];
  readonly round: number;
  readonly askedAt: number;

  constructor(requests: readonly AdmissionRequest[], round: number, askedAt: number) {
    super('This command must be planned outside the lock');
    this.requests = requests;
    this.round = round;
    this.askedAt = askedAt;
  }
}

interface BoundedCommand {
  readonly plans: Plans;
  readonly budget: Budget;
  readonly requests: AdmissionRequest[];
  isUnplanned: boolean;
}

const boundedCommands = new WeakMap<Draft, BoundedCommand>();

/**
 * Runs a command whose admissions share one small budget. It throws `NeedsPlanning` if they need more. A
 * command that is run without this, as in a replay, does all its work at once.
 */
export function withinBudget<T>(draft: Draft, plans: Plans, command: () => T): T {
  if (!mayCopy(draft)) return command();
  const budget = new Budget(quickBudgetOf(draft));
  boundedCommands.set(draft, { plans, budget, requests: [], isUnplanned: false });
  try {
    return command();
  } finally {
    boundedCommands.delete(draft);
  }
}

/** Whether the running command may do only a little work. */
export function isBounded(draft: Draft): boolean {
  return boundedCommands.has(draft);
}

/** Stops the running command, so that it is run again after its searches. In the last round it does nothing. */
export function startOver(draft: Draft): void {
  const command = boundedCommands.get(draft);
  if (command && command.plans.round < MAX_ROUNDS)
    throw new NeedsPlanning(command.requests, command.plans.round, draft.now);
}

/** Throws `NeedsPlanning` if one of the command's admissions so far was put off. */
export function requirePlanned(draft: Draft): void {
  if (boundedCommands.get(draft)?.isUnplanned) startOver(draft);
}

/** Says that a search gave up, without looking at any provider. */
function gaveUp(draft: Draft, { lease }: AdmissionRequest): Outcome {
  const unplaced = requestCopies({ view: draft, subject: lease, ignored: [] }, lease, 0, []);
  return { exhaustive: false, unplaced, shortage: null, neighbours: new Set(), steps: 0 };
}

/**
 * Returns the counts to try with a plan: its own, and then fewer where `minCount` allows. A plan that takes all
 * the room that there was is overtaken by any other booking in its window.
 */
function countsToTry({ least, most }: AdmissionRequest, plan: Plan): (readonly number[])[] {
  const scaled = (share: number): number[] =>
    least.map((fewest, index) =>
      Math.max(fewest, Math.min(elementAt(most, index), Math.floor(share * (plan.counts[index] ?? 0)))),
    );
  const [all, fewer] = [scaled(1), scaled(0.9)];
  return isSame(all, fewer) ? [all] : [all, fewer];
}

function follow(
  draft: Draft,
  request: AdmissionRequest,
  plan: Plan,
  command: BoundedCommand,
): Outcome | null {
  const strategies = request.strategies.map((strategy) => following(plan, strategy));
  // The first round settles for no fewer copies, because planning again may well find them all.
  for (const counts of countsToTry(request, plan).slice(0, command.plans.round)) {
    command.budget.steps += stepsToFollow(plan) * strategies.length;
    const planned = { ...request, least: counts, most: counts, strategies };
    const outcome = command.budget.spendOn(findAdmission(draft, planned));
    if (outcome && 'lease' in outcome) return outcome;
  }
  return null;
}

function findWithinBudget(
  draft: Draft,
  request: AdmissionRequest,
  options: TrialOptions,
  command: BoundedCommand,
): Outcome | null {
  const planned = command.plans.admissions[command.requests.length - 1];
  const { start } = request.lease;
  // A start such as "now" or "+1h" has moved on with the clock.
  if (planned && [planned.start, planned.start + draft.now - planned.askedAt].includes(start)) {
    const { outcome } = planned;
    // The refusal was true of the copy, which is the site at an instant while the request was under way.
    if ('unplaced' in outcome) return { ...outcome, steps: 0 };
    const followed = follow(draft, request, outcome, command);
    if (followed) return followed;
  }
  const { budget } = command;
  const before = budget.steps;
  budget.steps +=
    STEPS_PER_LEASE +
    STEPS_PER_COPY * Math.min(FREE_COPIES, countAllocationsAsked(request.lease.reservations));
  const outcome = budget.spendOn(findAdmission(draft, request, options));
  budget.steps = Math.min(before, budget.steps);
  return outcome;
}

/**
 * Admits a lease for a caller's command, as `tryToAdmit` does. Returns null if the admission is put off. The
 * command may then go on to name its other admissions, and must call `requirePlanned`.
 */
export function admitOrPutOff(
  draft: Draft,
  request: AdmissionRequest,
  options: TrialOptions = {},
): Outcome | null {
  const command = boundedCommands.get(draft);
  if (!command) return tryToAdmit(draft, request, options);
  command.requests.push(request);
  const outcome = command.isUnplanned ? null : findWithinBudget(draft, request, options, command);
  if (outcome) return storeMoves(draft, outcome);
  if (command.plans.round >= MAX_ROUNDS) return gaveUp(draft, request);
  command.isUnplanned = true;
  return null;
}

/**
 * Stores the moves of other leases, and returns the placed lease for the caller to store. It throws a refusal
 * if the lease does not fit. `wanted` is a new lease, or a stored one as it should become.
 */
export function admit(draft: Draft, wanted: Lease, request = admissionRequestFor(draft, wanted)): Lease {
  const found = admitOrPutOff(draft, request);
  requirePlanned(draft);
  const outcome = defined(found, 'the outcome of an admission');
  if (!('unplaced' in outcome)) return markBroken(draft, outcome.lease);
  const breach =
    outcome.breach ?? Trial.run(draft, wanted, (trial) => unavoidableBreach(trial, request.least));
  throw breach ? new LimitExceeded(wanted, breach) : new NoCapacity(request, outcome);
}

/** Whether an edited lease, or one of its providers, has gone since the command ran. */
function isOutdated({ state }: View, { lease }: AdmissionRequest): boolean {
  return allocationsOf(lease).some(
    ({ provider }) => !state.records.leases.has(lease.id) || !state.inventory.find(provider),
  );
}

/** Makes a command's admissions one after another. It changes `copy`, which must be a private copy of the site. */
export function* plan(copy: View, { requests, round, askedAt }: NeedsPlanning): Work<Plans> {
  const draft = new Draft(copy, () => 'planned');
  const admissions: (Planned | undefined)[] = [];
  let steps = 0;
  for (const request of requests) {
    if (isOutdated(copy, request)) {
      admissions.push(undefined);
      continue;
    }
    const outcome = yield* findAdmission(draft, request, { budget: budgetAfter(steps) });
    const { start } = request.lease;
    steps += outcome.steps;
    admissions.push({
      start,
      askedAt,
      outcome: 'lease' in outcome ? planOf(copy, outcome.lease, outcome.moved) : outcome,
    });
    for (const lease of 'lease' in outcome ? [...outcome.moved, outcome.lease] : []) {
      draft.put('leases', lease);
      yield STEPS_PER_COPY * allocationsOf(lease).length;
    }
  }
  return { round: round + 1, admissions };
}
