import type { Job } from '../../../model/job.ts';
import { providerShareOf, totalOf } from '../../../model/usage.ts';
import { trackUse } from '../../reconcilers/usage.ts';
import { jobStopsAt } from '../../state/agenda.ts';
import type { Draft } from '../../state/draft.ts';

/** Records the run that a job has just given up. One whose duration ran out stopped then, however late that is seen. */
export function closeRun(draft: Draft, job: Job): void {
  if (!job.run) return;
  const end = Math.min(draft.now, jobStopsAt(job));
  if (job.lease !== null && end < draft.now) trackUse(draft, job.lease, end);
  if (job.lease !== null || end <= job.run.start) return;
  draft.put('stints', {
    id: `${job.id}:${draft.nextSeq}`,
    serial: draft.nextSeq,
    kind: 'borrowed',
    holder: job.id,
    project: job.project,
    user: job.user,
    start: job.run.start,
    end,
    amounts: totalOf(job.run.allocations),
    allocations: job.run.allocations.map(providerShareOf),
    keepUntil: null,
  });
}
