import { type Grid, snapped, stepped } from './grid.ts';
import { lengthOf, type Period } from './period.ts';

interface Placed extends Period {
  /** The line on which it began. */
  readonly line: number;
}

export interface Booking extends Placed {
  readonly kind: 'booking';
  /** The other end of its lines, above or below. */
  readonly lastLine: number;
}

export interface Edit extends Placed {
  readonly kind: 'edit';
  readonly id: string;
  readonly name: string;
  readonly was: Period;
  readonly hasStarted: boolean;
}

/** A booking or a change that is being drawn, and has not been sent. */
export type Plan = Booking | Edit;

export type Part = 'start' | 'body' | 'end';

/** What a pointer holds. `new` is a booking that grows either way from where it began. */
export interface Grip {
  readonly plan: Plan;
  readonly part: Part | 'new';
  readonly time: number;
}

export function canChange(plan: Plan, part: Part): boolean {
  if (plan.kind === 'booking') return true;
  return part === 'end' ? plan.end < Infinity : !plan.hasStarted;
}

export function isUnchanged(plan: Plan): boolean {
  return plan.kind === 'edit' && plan.start === plan.was.start && plan.end === plan.was.end;
}

/** It never starts in the past, and never shrinks to nothing. */
function withPartAt(plan: Plan, part: Part, time: number, grid: Grid, now: number): Plan {
  if (!canChange(plan, part)) return plan;
  if (part === 'end') return { ...plan, end: Math.max(time, stepped(grid, Math.max(plan.start, now), 1)) };
  if (part === 'start') {
    const latest = plan.end < Infinity ? stepped(grid, plan.end, -1) : Infinity;
    return { ...plan, start: Math.max(Math.min(time, latest), now) };
  }
  const start = Math.max(time, now);
  return { ...plan, start, end: start + lengthOf(plan) };
}

function edgeOf(plan: Plan, part: Part): number {
  return part === 'end' ? plan.end : plan.start;
}

/** The plan once the pointer that holds it is at this time and line. */
export function dragged(grip: Grip, to: { time: number; line: number }, grid: Grid, now: number): Plan {
  const { plan, part } = grip;
  if (part !== 'new')
    return withPartAt(plan, part, snapped(grid, edgeOf(plan, part) + to.time - grip.time), grid, now);
  const [from, until] = [snapped(grid, grip.time), snapped(grid, to.time)];
  const start = Math.max(Math.min(from, until), now);
  const end = Math.max(from, until, stepped(grid, start, 1));
  return { kind: 'booking', line: plan.line, lastLine: to.line, start, end };
}

/** The plan with one part a step later (1) or earlier (-1). */
export function nudged(plan: Plan, part: Part, direction: 1 | -1, grid: Grid, now: number): Plan {
  if (!canChange(plan, part)) return plan;
  return withPartAt(plan, part, stepped(grid, edgeOf(plan, part), direction), grid, now);
}
