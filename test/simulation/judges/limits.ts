import { isDeepStrictEqual } from 'node:util';
import type { Lease } from '../../../src/model/lease.ts';
import type { Limit } from '../../../src/model/limit.ts';
import type { LimitExceeded } from '../../../src/scheduler/admission/limits/refusal.ts';
import {
  amountIn,
  boundIn,
  isExempt,
  limitsOf,
  meter,
  Past,
  partOf,
  restOf,
  type Span,
  siteLimitsOf,
} from '../model/limits.ts';
import { allocationsOf, insidersOf } from '../model/uses.ts';
import type { World } from '../model/world.ts';
import { grantsChange, isAbout, isCall, must, revisions, type Step } from '../step.ts';

const ADMISSIONS = ['editLease', 'confirmLease', 'replaceProvider', 'editSeries', 'confirmSeries'];

function lengthOf({ start, end }: { start: number; end: number }) {
  return end - start;
}

/** Whether some window of this length, to which the lease adds, holds more amount-seconds than are allowed. */
function overspends(
  world: World,
  limit: Limit,
  spans: Span[][],
  name: string,
  length: number,
  allowed: number,
) {
  const [others, has, had] = spans.map((each) => meter(world, limit, name, each));
  return spans
    .flat()
    .concat({ start: limit.from ?? Infinity, end: limit.until ?? Infinity } as Span)
    .flatMap(({ start, end }) => [start, end, start - length, end - length])
    .filter(Number.isFinite)
    .some((from) => {
      const own = has!(from, from + length);
      return own > had!(from, from + length) && own + others!(from, from + length) > allowed;
    });
}

function brokenRule(world: World, limit: Limit, others: Span[], is: Lease, was: Lease | undefined) {
  const { now } = world;
  const isBound = (lease: Lease) =>
    boundIn(world, limit, lease).length > 0 &&
    partOf(limit, lease).end > Math.max(now, partOf(limit, lease).start);
  if (!isBound(is) || isExempt(world, limit, is)) return undefined;
  const had = was && isBound(was) && (!limit.perUser || was.user === is.user) ? was : undefined;
  const [part, before] = [partOf(limit, is), had && partOf(limit, had)];
  const isNoLonger = before && lengthOf(part) <= lengthOf(before) && part.end <= before.end;
  if (lengthOf(part) > (limit.maxDurationSeconds ?? Infinity) && !isNoLonger) return 'maxDuration';
  if (part.start > now + (limit.maxAheadSeconds ?? Infinity) && part.start > (before?.start ?? 0))
    return 'maxAhead';
  const spans = [others, [restOf(is, now)], had ? [restOf(had, now)] : []];
  for (const [name, cap] of Object.entries(limit.concurrent ?? {}))
    if (overspends(world, limit, spans, name, 1, cap)) return 'concurrent';
  for (const [name, hours] of Object.entries(limit.budget?.hours ?? {}))
    if (overspends(world, limit, spans, name, limit.budget!.perSeconds, hours * 3600)) return 'budget';
  return undefined;
}

function judgeAdmission(past: Past, world: World, was: Lease | undefined, is: Lease) {
  const granted = was?.status === 'held' && is.status !== 'held' ? undefined : was;
  for (const limit of limitsOf(world, is.project)) {
    if (is.waivedLimits.some((waived) => isDeepStrictEqual(waived, limit))) continue;
    const rule = brokenRule(world, limit, past.beside(world, limit, is, 'remembered'), is, granted);
    must(!rule, `A lease was let past ${rule}`, limit, was, is);
  }
}

function judgeMove(world: World, was: Lease, is: Lease) {
  for (const limit of limitsOf(world, is.project).filter((each) => lengthOf(partOf(each, is)) > 0)) {
    const [had, has] = [boundIn(world, limit, was), boundIn(world, limit, is)];
    const classes = Object.keys({ ...limit.concurrent, ...limit.budget?.hours });
    const isNoDearer =
      has.length <= had.length && classes.every((name) => amountIn(has, name) <= amountIn(had, name));
    must(isNoDearer, 'A move made a lease count for more', limit, was, is);
  }
}

/** The figures that a refusal gives must be true, and must add up to a breach. */
function judgeRefusal(past: Past, step: Step) {
  const { before: world } = step;
  const { lease, breach } = step.refusal as LimitExceeded;
  const { rule, className: name = '', used = 0, asked, window } = breach;
  const limit = (breach.allowance.isSiteLimit ? siteLimitsOf(world) : limitsOf(world, lease.project))[
    breach.allowance.index
  ]!;
  const deserve = (isSo: boolean) =>
    must(isSo, `A refusal by ${rule} was not deserved`, limit, lease, used, asked, window);
  deserve(!isExempt(world, limit, lease));
  if (rule === 'maxDuration') return deserve(lengthOf(partOf(limit, lease)) > limit.maxDurationSeconds!);
  if (rule === 'maxAhead') return deserve(partOf(limit, lease).start > world.now + limit.maxAheadSeconds!);
  deserve(used + asked > (rule === 'budget' ? limit.budget!.hours : limit.concurrent!)[name]!);
  // The occurrences that came before a refused one counted against it, and are gone.
  if (isCall(step, 'createSeries', 'editSeries', 'confirmSeries')) return;
  const others = (which) => meter(world, limit, name, past.beside(world, limit, lease, which));
  const { start, end } = window!;
  if (rule === 'concurrent') return deserve(others('all')(start, start + 1) === used);
  const spent = Math.round(used * 3600);
  deserve(others('remembered')(start, end) <= spent && spent <= others('all')(start, end));
}

export function limitsHoldAndRefuseOnlyWhatBreaksThem() {
  const past = new Past();
  return (step: Step) => {
    if (step.refusal?.code === 'limit-exceeded') judgeRefusal(past, step);
    for (const { was, is, event, world } of revisions(step, 'leases')) {
      past.note(world, was, is);
      const isAsked =
        ((isCall(step, ...ADMISSIONS) && isAbout(step, is)) || grantsChange(step, is)) && !was?.degraded;
      const isAdmitted = !was || (isAsked && ['lease.updated', 'lease.pending'].includes(event!));
      const isReplaced = isCall(step, 'replaceProvider') && isAsked && event === 'lease.moved';
      if (isAdmitted || isReplaced || is.start < was.start) judgeAdmission(past, world, was, is);
      else if (was && event === 'lease.moved' && isMakingRoom(step, was, is)) judgeMove(world, was, is);
    }
  };
}

/** As against a repair, which does not heed limits. */
function isMakingRoom(step: Step, was: Lease, is: Lease) {
  const isWhole = !was.degraded && allocationsOf(was).length === allocationsOf(is).length;
  return isWhole && isCall(step, 'createLease', 'createSeries', 'createJob', ...ADMISSIONS);
}

export function useLiesWithinItsLease({ after }: Step) {
  const open = after.all('stints').filter(({ end }) => end === null);
  for (const { holder, amounts } of open) {
    const lease = after.find('leases', holder);
    const isWithin =
      lease &&
      Object.entries(amounts).every(([name, amount]) => amount <= amountIn(allocationsOf(lease), name));
    must(isWithin && lease.status !== 'ending', 'More is used than is leased', amounts, lease);
  }
  for (const lease of after.all('leases')) {
    const hasRun = insidersOf(after, lease).some(({ run }) => run);
    must(!hasRun || open.some(({ holder }) => holder === lease.id), 'A running job counts as no use', lease);
  }
}
