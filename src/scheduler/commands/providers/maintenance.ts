import type { Caller } from '../../../model/people.ts';
import type { Maintenance } from '../../../model/provider.ts';
import { invalid } from '../../../model/refusal.ts';
import type { Moment } from '../../../model/time/instants.ts';
import { notFound, requireAdmin } from '../../access/rights.ts';
import { askedEnd, askedStart, checkEnd } from '../../admission/terms/window.ts';
import { settle } from '../../reconcilers/settle.ts';
import type { Draft, View } from '../../state/draft.ts';
import { recordMaintenance } from '../../transitions/usage.ts';

interface MaintenanceInput {
  readonly name?: string | undefined;
  readonly where: string;
  readonly start: Moment;
  readonly end?: Moment | undefined;
  readonly durationSeconds?: number | undefined;
  readonly dryRun?: boolean | undefined;
}

/** A window, and the ids of the leases that it moved or left degraded. */
interface MaintenanceOutcome {
  readonly maintenance: Maintenance;
  readonly moved: readonly string[];
  readonly degraded: readonly string[];
}

function newMaintenance(draft: Draft, input: MaintenanceInput): Maintenance {
  const asked = askedStart(input.start, draft.now);
  const start = Math.max(asked, draft.now);
  const end = askedEnd(input, asked, draft.now);
  if (end === undefined || end === null) throw invalid('end', 'give end or duration');
  checkEnd(start, end, draft.now, false);
  const providers = draft.state.inventory.matching(input.where).map(({ name }) => name);
  if (providers.length === 0)
    throw invalid('where', 'it matches no provider; list the providers to see their labels', {
      kind: 'no-match',
    });
  return {
    id: draft.newId(),
    version: 1,
    name: input.name ?? null,
    where: input.where,
    providers,
    start,
    end,
  };
}

function closeProviders(draft: Draft, input: MaintenanceInput): MaintenanceOutcome {
  const savepoint = draft.savepoint();
  const maintenance = draft.put('maintenance', newMaintenance(draft, input));
  settle(draft);
  const moved = draft
    .stepsSince(savepoint)
    .flatMap(({ change }) =>
      change.event === 'lease.moved' && 'id' in change.record ? change.record.id : [],
    );
  return { maintenance, moved: [...new Set(moved)], degraded: degradedBy(draft, maintenance) };
}

function degradedBy({ state }: View, { providers, start, end }: Maintenance): string[] {
  const ids = providers
    .flatMap((name) => state.inventory.get(name).bookings.overlapping(start, end))
    .flatMap(({ allocation, owner }) => (allocation.broken && state.records.leases.has(owner) ? owner : []));
  return [...new Set(ids)];
}

type Affected = Pick<MaintenanceOutcome, 'moved' | 'degraded'>;

/** Returns the leases that a window has affected, now that the repairs which it put off have been made. */
export function affectedAfterRepairs(view: View, id: string, { moved, degraded }: Affected): Affected {
  const maintenance = view.state.records.maintenance.get(id);
  if (!maintenance) return { moved, degraded };
  const still = new Set(degradedBy(view, maintenance));
  const mended = degraded.filter((lease) => !still.has(lease) && view.state.records.leases.has(lease));
  return { moved: [...new Set([...moved, ...mended])], degraded: [...still] };
}

/** Closes providers for a window. Leases that have not started move if they can; the others are degraded. */
export function createMaintenance(draft: Draft, caller: Caller, input: MaintenanceInput): MaintenanceOutcome {
  requireAdmin(caller, 'plan maintenance');
  const close = (): MaintenanceOutcome => closeProviders(draft, input);
  return input.dryRun ? draft.state.journal.whatIf(close) : close();
}

export function endMaintenance(draft: Draft, maintenance: Maintenance): void {
  recordMaintenance(draft, maintenance);
  draft.remove('maintenance', maintenance);
}

/** Calls a window off, or ends it now. Leases that it moved stay where they are. */
export function deleteMaintenance(draft: Draft, caller: Caller, id: string): Maintenance {
  requireAdmin(caller, 'plan maintenance');
  const maintenance = draft.state.records.maintenance.get(id);
  if (!maintenance) throw notFound('maintenance window', id);
  endMaintenance(draft, maintenance);
  return maintenance;
}

/** Takes a provider that is about to be deleted out of a window. */
export function leaveMaintenance(draft: Draft, maintenance: Maintenance, provider: string): void {
  recordMaintenance(draft, { ...maintenance, providers: [provider] });
  const providers = maintenance.providers.filter((name) => name !== provider);
  if (providers.length > 0) draft.revise('maintenance', { ...maintenance, providers });
  else draft.remove('maintenance', maintenance);
}
