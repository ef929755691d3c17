import { isWaiting, type Job } from '../../model/job.ts';
import { logPageSchema, logPieceReply, logQuery } from '../../model/wire/job-logs.ts';
import {
  type JobReply,
  jobPatch,
  jobQuery,
  jobReply,
  jobRequest,
  jobSchema,
  releaseRequest,
} from '../../model/wire/jobs.ts';
import { type PageReply, pageSchema } from '../../model/wire/paging.ts';
import { isInLeaseOf, isOwnAssigneeJob, jobSeenBy } from '../../scheduler/access/assignees.ts';
import { canSee, notFound } from '../../scheduler/access/rights.ts';
import {
  createJob,
  deleteJob,
  editJob,
  finishJob,
  releaseJob,
  renewJob,
} from '../../scheduler/commands/jobs.ts';
import { outlooksOf } from '../../scheduler/queries/job-outlook.ts';
import type { View } from '../../scheduler/state/draft.ts';
import { cursorAt, ledgerPage, serialOf } from '../http/paging.ts';
import { type RouteGroup, read, visibleHolding, visibleProjects } from '../http/route.ts';
import { write } from '../http/write.ts';
import { requireUploads } from './uploads.ts';

const readLogRoute = read({
  id: 'getJobLogs',
  at: 'GET /jobs/{id}/logs',
  summary: "Read a job's output",
  description:
    'Every copy and run, in the order received. To follow it, ask again with `resume` as the cursor.',
  query: logQuery,
  reply: logPageSchema,
  async look(reading) {
    const { id } = await visibleHolding(reading, 'jobs', 'job', isOwnAssigneeJob);
    const list = `logs/${id}`;
    const { cursor, tail, limit } = reading.query;
    const from =
      serialOf(list, cursor) ?? (tail === undefined ? 0 : await reading.ledger.findLogTail(id, tail));
    const { pieces, hasMore } = await reading.ledger.readLog(id, from, limit);
    const last = pieces.at(-1);
    const resume = cursorAt(list, last ? last.position + last.bytes : from);
    const droppedBytes = (pieces[0]?.position ?? from) - from;
    return { items: pieces.map(logPieceReply), next: hasMore ? resume : null, resume, droppedBytes };
  },
});

/** A shell is ready once a driver has confirmed each of its grants. A host with no driver confirms nothing. */
function withReadiness(reply: JobReply, { state }: View): JobReply {
  if (!reply.shell) return reply;
  const isUnconfirmed = state.grants.someOf(
    reply.id,
    (grant) => grant.want !== 'absent' && grant.state !== 'present',
  );
  return { ...reply, ready: reply.allocations.length > 0 && !isUnconfirmed };
}

function present(job: Job, view: View): JobReply {
  return withReadiness(jobReply(job, view.now, outlooksOf(view, [job])(job)), view);
}

const onJob = { target: 'jobs', reply: jobSchema, present } as const;

export const jobRoutes: RouteGroup = {
  name: 'Jobs',
  description: 'A job borrows capacity that no lease needs yet, and gets notice before it is taken back.',
  routes: [
    write({
      id: 'createJob',
      at: 'POST /jobs',
      summary: 'Submit a job',
      description: 'It is `running` in the reply if it can start at once, and `queued` otherwise.',
      body: jobRequest,
      isDemand: true,
      example: { name: 'sweep', resources: { gpu: 1, cpu: 4 }, notice: '2m' },
      reply: jobSchema,
      statuses: [201],
      namedLease: ({ lease }) => lease,
      precheck: ({ work }, { ledger }, caller) => requireUploads(ledger, caller, work?.folder ?? []),
      decide: ({ draft, caller, body }) => createJob(draft, caller, body),
      present,
    }),
    read({
      id: 'listJobs',
      at: 'GET /jobs',
      summary: 'List jobs',
      description:
        "Finished or not, oldest first. With `lease`, its holder also gets assignees' jobs of other projects.",
      query: jobQuery,
      reply: pageSchema(jobSchema),
      async look({ view, caller, ledger, query: { status, project, cursor, ...filters } }) {
        // A filter on what the holder may not see of another project's job would reveal it.
        const isPlain = project === undefined && filters.name === undefined && filters.where === undefined;
        const isOwnLease = isPlain && isInLeaseOf(view, caller, { lease: filters.lease ?? null });
        const projects = isOwnLease ? null : visibleProjects(caller, project);
        const after = serialOf('jobs', cursor);
        const found = await ledger.list('jobs', { ...filters, projects, after, statuses: status });
        const page = { ...found, items: found.items.map((job) => jobSeenBy(caller, job)) };
        const withOutlooks = (view: View): PageReply<JobReply> => {
          const outlooks = outlooksOf(view, page.items);
          return ledgerPage('jobs', page, (job) =>
            withReadiness(jobReply(job, view.now, outlooks(job)), view),
          );
        };
        return ledger.read(withOutlooks);
      },
    }),
    read({
      id: 'getJob',
      at: 'GET /jobs/{id}',
      summary: 'Read a job',
      reply: jobSchema,
      async look(reading) {
        const { view, caller, key, ledger } = reading;
        const { now } = view;
        const found = view.state.records.jobs.get(key) ?? (await ledger.find('jobs', key));
        if (!found) throw notFound('job', key);
        const isSeen =
          canSee(caller, found) ||
          isOwnAssigneeJob(caller, found) ||
          (await ledger.read((later) => isInLeaseOf(later, caller, found)));
        if (!isSeen) throw notFound('job', key);
        const job = jobSeenBy(caller, found);
        return isWaiting(job) || job.work?.shell
          ? reading.ledger.read((view) => present(job, view))
          : jobReply(job, now);
      },
    }),
    readLogRoute,
    write({
      ...onJob,
      id: 'updateJob',
      at: 'PATCH /jobs/{id}',
      summary: 'Rename or label a job',
      body: jobPatch,
      example: { labels: { trial: 7 } },
      decide: ({ draft, caller, key, body, ifVersion }) => editJob(draft, caller, key, body, ifVersion),
    }),
    write({
      ...onJob,
      id: 'deleteJob',
      at: 'DELETE /jobs/{id}',
      summary: 'Cancel a job',
      description:
        'The holder of a lease may cancel any job in it. The record stays, and repeating the call is harmless.',
      decide: ({ draft, caller, key }) => deleteJob(draft, caller, key),
    }),
    write({
      ...onJob,
      id: 'releaseJob',
      at: 'POST /jobs/{id}/release',
      summary: 'Answer a notice early',
      description: 'Hands back the capacity of a `reclaiming` job before its deadline.',
      body: releaseRequest,
      isBodyOptional: true,
      example: { checkpoint: 'step-400' },
      decide: ({ draft, caller, key, body }) => releaseJob(draft, caller, key, body.checkpoint),
    }),
    write({
      ...onJob,
      id: 'finishJob',
      at: 'POST /jobs/{id}/finish',
      summary: 'Finish a job',
      decide: ({ draft, caller, key }) => finishJob(draft, caller, key),
    }),
    write({
      ...onJob,
      id: 'renewJob',
      at: 'POST /jobs/{id}/renew',
      summary: 'Renew a job',
      description: 'Keeps a job that was made with `renewWithin` for that long again.',
      decide: ({ draft, caller, key }) => renewJob(draft, caller, key),
    }),
  ],
};
