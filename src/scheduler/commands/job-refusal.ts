import { SITE_ADMIN } from '../access/callers.ts';
import { forecast } from '../queries/advice/forecast.ts';
import type { Advice } from '../queries/advice/refusal.ts';
import type { View } from '../state/draft.ts';
import type { NeverFits } from './jobs.ts';
import { hypotheticalLease } from './leases/create.ts';

/** Tells which providers could not hold a copy even when empty. No later start cures that. */
export function adviseOnJob(view: View, { job, message }: NeverFits): Advice {
  const lease = hypotheticalLease(view, SITE_ADMIN, {
    project: job.project,
    start: 'now',
    durationSeconds: 1,
    reservations: [job.demand],
  });
  const { reservations } = forecast(view, lease, {
    ignoreFilters: ['status', 'owner', 'maintenance', 'busy', 'jobs'],
  });
  return { detail: message, reservations, earliestStart: null };
}
