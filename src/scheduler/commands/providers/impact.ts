import type { Job } from '../../../model/job.ts';
import { allocationsOf, type Lease } from '../../../model/lease.ts';
import type { Caller } from '../../../model/people.ts';
import { notFound, requireAdmin } from '../../access/rights.ts';
import type { View } from '../../state/draft.ts';
import { preview } from '../preview.ts';
import { patchProvider } from './commands.ts';

interface Impact {
  /** The leases, earliest first. One that does not move would be degraded. */
  readonly leases: readonly { readonly lease: Lease; readonly movesIfDown: boolean }[];
  readonly jobs: readonly Job[];
}

/** Returns the leases and jobs on a provider, and what would become of the leases if it went down now. */
export function impactOf(view: View, caller: Caller, name: string): Impact {
  requireAdmin(caller, 'see who holds a provider');
  const { inventory, records, insideJobs } = view.state;
  const schedule = inventory.find(name);
  if (!schedule) throw notFound('provider', name);
  const owners = new Set(schedule.allBookings().map(({ owner }) => owner));
  const leases = [...owners].flatMap((id) => records.leases.get(id) ?? []);
  const isHere = ({ provider }: { provider: string }): boolean => provider === name;
  const jobs = [
    ...[...schedule.loans.values()].map(({ job }) => job),
    ...leases.flatMap(({ id }) => insideJobs.placedIn(id)).filter(({ run }) => run?.allocations.some(isHere)),
  ];
  const down = preview(view, caller, (draft) => patchProvider(draft, caller, name, { status: 'down' }));
  const changed = new Map(down.leases.map(({ after }) => [after.id, after]));
  const hasLeft = (lease: Lease): boolean =>
    !allocationsOf(changed.get(lease.id) ?? lease).some((each) => isHere(each) && each.broken);
  return { leases: leases.map((lease) => ({ lease, movesIfDown: hasLeft(lease) })), jobs };
}
