import type { Window } from '../../../capacity/interval-tree.ts';
import { BOUNDS, pastBound } from '../../../model/bounds.ts';
import type { Holding } from '../../../model/holding.ts';
import type { Job } from '../../../model/job.ts';
import { endOf, type Lease } from '../../../model/lease.ts';
import type { ProviderShare } from '../../../model/limit.ts';
import type { Caller } from '../../../model/people.ts';
import { invalid, type Refusal } from '../../../model/refusal.ts';
import type { PastUse } from '../../../model/usage.ts';
import type { Resources } from '../../../model/values/amounts.ts';
import { groupBy } from '../../../model/values/lists.ts';
import { isSame } from '../../../model/values/patch.ts';
import { isAssignedOn } from '../../access/assignees.ts';
import { canChange, canSee } from '../../access/rights.ts';
import { jobStopsAt } from '../../state/agenda.ts';
import type { View } from '../../state/draft.ts';
import type { Schedule } from '../../state/schedule.ts';
import { checkRange } from './availability.ts';

type Holder = Partial<Pick<Holding, 'id' | 'version' | 'name' | 'project' | 'user'>> & {
  readonly status?: (Lease | Job)['status'];
  readonly lease?: string;
  readonly degraded?: boolean;
  readonly changeable?: boolean;
  readonly assigned?: true;
};

/** One lease, job or maintenance window on one provider. Its `end` is `Infinity` if none is known. */
export interface Block extends Window, Holder {
  readonly kind: 'lease' | 'job' | 'maintenance';
  readonly resources: Resources;
}

function holderOf(view: View, caller: Caller, holding: Lease | Job): Holder {
  const { id, version, name, project, user, status } = holding;
  if (!canSee(caller, holding)) return view.policy.openCalendar ? { name, project, user } : {};
  const degraded = 'degraded' in holding && holding.degraded;
  const inside = 'lease' in holding && holding.lease !== null && { lease: holding.lease };
  return {
    id,
    version,
    name,
    project,
    user,
    status,
    degraded,
    changeable: canChange(caller, holding),
    ...inside,
  };
}

/** An assignee knows the lease in which they have a copy, whichever project holds it. */
function assignmentOf({ id, name, project, user, status }: Lease | PastUse): Holder {
  return { id, name, project, user, status, assigned: true };
}

function totalOf(allocations: readonly ProviderShare[]): Resources {
  const total = new Map<string, number>();
  for (const { resources } of allocations) {
    for (const [name, amount] of Object.entries(resources)) total.set(name, (total.get(name) ?? 0) + amount);
  }
  return Object.fromEntries(total);
}

export function tooManyBlocks(provider: string): Refusal {
  return invalid(
    'to',
    `${provider} has over ${BOUNDS.calendarSlots} blocks in this range (calendarSlots); shorten it`,
    pastBound('calendarSlots'),
  );
}

/** Returns the blocks of the finished leases on one provider. `uses` must be in order of start. */
export function pastBlocks(
  { policy }: Pick<View, 'policy'>,
  caller: Caller,
  uses: readonly PastUse[],
): Block[] {
  const blocks: Block[] = [];
  for (const periods of groupBy(uses, ({ id }) => id).values()) {
    let last: Block | undefined;
    for (const use of periods) {
      const { id, name, project, user, status, start, end } = use;
      const resources = totalOf(use.shares);
      // A change on another provider also ends a usage interval, but it does not show on this one.
      const continues = last?.end === start && isSame(last.resources, resources);
      const holder = canSee(caller, use)
        ? { id, name, project, user, status }
        : policy.openCalendar && { name, project, user };
      last = {
        start: continues ? (blocks.pop()?.start ?? start) : start,
        end,
        kind: 'lease',
        resources,
        ...holder,
        ...(use.isAssigned && assignmentOf(use)),
      };
      blocks.push(last);
    }
  }
  return blocks;
}

/**
 * Returns one provider's row of the calendar, in order of start. Other projects' blocks name their holder
 * only on an open calendar.
 */
export function blocksOn(view: View, caller: Caller, schedule: Schedule, range: Window): Block[] {
  checkRange(range);
  const most = BOUNDS.calendarSlots + BOUNDS.copies;
  const bookings = schedule.bookings.overlapping(range.start, range.end, most);
  const blocks: Block[] = [];
  for (const [id, own] of groupBy(bookings, ({ owner }) => owner)) {
    const lease = view.state.records.leases.get(id);
    const window = view.state.records.maintenance.get(id);
    if (window) {
      const { start, end, name } = window;
      blocks.push({
        start,
        end,
        kind: 'maintenance',
        resources: schedule.shape.resources,
        ...(caller.admin && { id, name }),
      });
    }
    if (!lease) continue;
    const resources = totalOf(own.map(({ allocation }) => allocation));
    blocks.push({
      start: lease.start,
      end: endOf(lease),
      kind: 'lease',
      resources,
      ...holderOf(view, caller, lease),
      ...(isAssignedOn(caller, lease, schedule.name) && assignmentOf(lease)),
    });
  }
  if (bookings.length === most || blocks.length > BOUNDS.calendarSlots) throw tooManyBlocks(schedule.name);
  for (const { job, allocations } of schedule.loans.values()) {
    const end = Math.min(jobStopsAt(job), job.run?.deadline ?? Infinity);
    const start = job.run?.start ?? view.now;
    blocks.push({ start, end, kind: 'job', resources: totalOf(allocations), ...holderOf(view, caller, job) });
  }
  return blocks
    .filter(({ start, end }) => start < range.end && end > range.start)
    .sort((a, b) => a.start - b.start);
}
