import type { Change, Kind, Records } from '../../src/model/change.ts';
import type { Caller } from '../../src/model/people.ts';
import type { Refusal } from '../../src/model/refusal.ts';
import type { Draft, View } from '../../src/scheduler/state/draft.ts';
import { reportIn } from './model/machines.ts';
import { keyOf, type World } from './model/world.ts';
import type { Random } from './random.ts';

/** A scheduler command with its arguments. Judges know it by its function's name. */
export interface Request {
  command: (draft: Draft, caller: Caller, ...args: never[]) => unknown;
  caller: Caller;
  args: unknown[];
}

/** One row of the table of commands. `make` gives nothing when the site offers no occasion. */
export interface Generator {
  weight: number;
  make(random: Random, world: World): Request | undefined;
}

/** One command, or one tick, and all that came of it. */
export interface Step {
  request?: Request;
  refusal?: Refusal;
  changes: Change[];
  before: World;
  after: World;
  /** The scheduler's memory after the step. Only the judges of memory and of reads look at it. */
  view: View;
  /** Whether a tick has run since the clock last moved. */
  isCaughtUp: boolean;
  /** When the last downtime ended. */
  upSince: number;
}

/** Throws if a step breaks a promise. */
export type Judge = (step: Step) => void;

export function request(command: Request['command'], caller: Caller, ...args: unknown[]): Request {
  return { command, caller, args };
}

export function isCall({ request }: Step, ...names: string[]) {
  return request !== undefined && names.includes(request.command.name);
}

/** Whether the step changes a lease as an entry of the waitlist asked. */
export function grantsChange({ changes }: Step, { id }: { id: string }) {
  return changes.some(
    (change) =>
      change.kind === 'waitlist' &&
      change.event === 'waitlist.booked' &&
      change.record.change !== null &&
      change.record.lease === id,
  );
}

/** Whether a revision is that of a lease with `moveUp` that has taken an earlier start on the terms of its holder. */
export function hasMovedUp(was: Records['leases'], is: Records['leases'], now: number) {
  const first = Math.max(now + (was.moveUpSeconds ?? Infinity), was.notBefore ?? 0);
  const keepsLength = is.end === (was.end && was.end + is.start - was.start);
  return was.status === 'pending' && first <= is.start && is.start < was.start && keepsLength;
}

/** Whether the step is a request that names this lease or job, or its series, or grants an entry that does. */
export function isAbout(step: Step, { id, series }: { id: string; series?: string | null }) {
  const { request } = step;
  return (
    (request !== undefined && [id, series ?? id].includes(request.args[0] as string)) ||
    grantsChange(step, { id })
  );
}

/** Each change to a kind of record, with the version that it replaced and the world just after it. */
export function* revisions<K extends Kind>(step: Step, kind: K) {
  const { changes, before, after } = step;
  if (!changes.some((change) => change.kind === kind)) return;
  let world = before.hearing(reportIn(step));
  for (const change of changes) {
    const was = world.find(kind, keyOf(change.record));
    world = world.after([change], after.now);
    if (change.kind === kind) yield { was, is: change.record as Records[K], event: change.event, world };
  }
}

export function must(isKept: unknown, promise: string, ...evidence: unknown[]): asserts isKept {
  if (!isKept) throw new Error([promise, ...evidence.map((each) => JSON.stringify(each))].join('\n'));
}
