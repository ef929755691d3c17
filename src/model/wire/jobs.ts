import { z } from 'zod';
import { BOUNDS } from '../bounds.ts';
import {
  guaranteedUntil,
  JOB_STATUSES,
  type Job,
  jobCost,
  type Outlook,
  RECLAIM_ACTIONS,
  RESUME_PLACES,
  type Work,
  withoutSecrets,
} from '../job.ts';
import { isoDuration } from '../time/durations.ts';
import { listOf, mapOf } from './collections.ts';
import * as field from './fields.ts';
import * as holding from './holdings.ts';
import { displayName } from './names.ts';
import { choices } from './paging.ts';

const argument = z
  .string()
  .max(BOUNDS.argumentLength, `it may have at most ${BOUNDS.argumentLength} characters (argumentLength)`);

const variableName = z
  .string()
  .max(BOUNDS.nameLength, `it may have at most ${BOUNDS.nameLength} characters (nameLength)`)
  .regex(/^[A-Za-z_]\w*$/, 'a variable has letters, digits and _, and does not start with a digit');

const command = z.union(
  [
    argument.min(1),
    listOf(argument, 'arguments').refine(([program]) => Boolean(program), 'name the program first'),
  ],
  'write a command as a list, such as ["python", "train.py"], or as one line for a shell',
);

/** The fields that say what a driver runs for a job. */
export const workFields = {
  command: command.optional().describe('The program and its arguments, or one line for `/bin/sh -c`.'),
  image: field.text.regex(/^\S+$/, 'an image name has no spaces').optional(),
  env: mapOf(variableName, argument, 'variables').optional(),
  secretEnv: mapOf(variableName, argument, 'variables')
    .optional()
    .describe('Like `env`, but only its driver can read the values.'),
  folder: listOf(displayName, 'uploadsPerJob')
    .optional()
    .describe(
      'The ids of your uploads that, joined, are a gzipped tar file. The command starts among its files.',
    ),
  workdir: field.text.min(1).optional(),
  shell: z
    .boolean()
    .optional()
    .describe('In place of a command: its user may log in to its hosts over SSH while it runs.'),
};

export const workSchema = z.object({
  command: z.union([z.string(), z.array(z.string()).readonly()]).optional(),
  image: z.string().optional(),
  env: z.record(z.string(), z.string()).optional(),
  secretEnv: z
    .record(z.string(), z.string().nullable())
    .optional()
    .describe('Each value is null, except for its driver.'),
  folder: z.array(z.string()).readonly().optional(),
  workdir: z.string().optional(),
  shell: z.boolean().optional(),
});

/** Returns what a driver should run, or null for a job that only reserves capacity for its caller. */
export function workOf({ command, image, env, secretEnv, folder, workdir, shell }: Work): Work | null {
  const given = Object.entries({
    command,
    image,
    env,
    secretEnv,
    folder,
    workdir,
    shell: shell || undefined,
  }).filter(([, value]) => value !== undefined);
  return given.length > 0 ? Object.fromEntries(given) : null;
}

const notify = z.boolean().describe('Whether its submitter gets a notice when it ends. Default false.');

export const jobRequest = z
  .strictObject({
    ...holding.demandFields,
    ...z.object(holding.relationFields).partial().shape,
    notice: field.duration(0).optional().describe('The warning it gets before a reclaim. Default `2m`.'),
    minRun: field.duration(0).optional().describe('Each run is safe this long. Default 0.'),
    duration: field
      .duration(1, BOUNDS.horizonSeconds, 'horizon')
      .optional()
      .describe('The most it will run in all. Then it ends `expired`.'),
    onReclaim: z
      .enum(RECLAIM_ACTIONS)
      .optional()
      .describe('Default `shelve`, which keeps its progress; for a shell, `stop`.'),
    resumeOn: z
      .enum(RESUME_PLACES)
      .optional()
      .describe('Default `any`. `same-host` is for a checkpoint on a local disk.'),
    priority: z
      .int32()
      .optional()
      .describe('Higher starts first and is reclaimed last. Only administrators go above 0.'),
    lease: displayName
      .optional()
      .describe(
        'The id of a lease of its project to run inside. It waits for it, and is safe until its end.',
      ),
    notify: notify.optional(),
    ...workFields,
    ...holding.holdingFields,
  })
  .transform(({ count, resources, proportional, where, together, apart, ...body }) => ({
    name: body.name,
    labels: body.labels,
    project: body.project,
    demand: {
      count,
      ...(resources && { resources }),
      ...(proportional && { proportional }),
      ...(where !== undefined && { where }),
      ...(together !== undefined && { together }),
      ...(apart !== undefined && { apart }),
    },
    noticeSeconds: body.notice,
    minRunSeconds: body.minRun,
    durationSeconds: body.duration,
    onReclaim: body.onReclaim,
    resumeOn: body.resumeOn,
    priority: body.priority,
    lease: body.lease,
    notify: body.notify,
    work: workOf(body),
    renewWithinSeconds: body.renewWithin,
  }));

export const jobPatch = z.strictObject({ ...holding.holdingPatchFields, notify: notify.optional() });

export const releaseRequest = z.strictObject({
  checkpoint: field.text.optional().describe('Where its progress is saved, for its next run.'),
});

export const jobQuery = z.strictObject({
  status: choices(JOB_STATUSES).optional(),
  lease: displayName.optional().describe('Only those inside the lease with this id.'),
  ...holding.holdingQueryFields,
});

export const jobSchema = holding.holdingSchema
  .extend({
    status: z.enum(JOB_STATUSES),
    ...holding.demandSchema.shape,
    together: z.string().optional(),
    apart: z.string().optional(),
    notice: field.durationReply,
    minRun: field.durationReply,
    duration: field.durationReply.nullable(),
    onReclaim: z.enum(RECLAIM_ACTIONS),
    resumeOn: z.enum(RESUME_PLACES),
    priority: z.int(),
    lease: z.string().nullable().describe('The lease that it runs inside.'),
    notify,
    runningSince: field.instantReply.nullable().describe('When this run started.'),
    guaranteedUntil: field.instantReply.nullable().describe('This run is safe until then.'),
    expectedUntil: field.instantReply.nullable().describe("When today's calendar needs the capacity back."),
    deadline: field.instantReply.nullable().describe('While `reclaiming`: when it loses the capacity.'),
    reason: z.string().nullable().describe('Why it waits, is being reclaimed, or ended.'),
    expectedStart: field.instantReply
      .nullable()
      .describe('While it waits: an estimate, for jobs near the front. Null in events.'),
    ranFor: field.durationReply.describe('The length of its past runs, less those that a requeue lost.'),
    reclaims: z.int(),
    cost: z.number().describe('What its runs have cost so far. A job inside a lease costs nothing.'),
    ...holding.priceFields,
    ...holding.troubleFields,
    checkpoint: z.string().nullable(),
    ...workSchema.shape,
    ready: z
      .boolean()
      .optional()
      .describe('For a shell: whether its hosts let its user in now. Left out in events.'),
    exitCode: z.int().nullable(),
  })
  .meta({ id: 'Job' });

export type JobRequest = z.input<typeof jobRequest>;
export type JobPatchRequest = z.input<typeof jobPatch>;
export type ReleaseRequest = z.input<typeof releaseRequest>;
export type JobQuery = z.input<typeof jobQuery>;
export type JobReply = z.infer<typeof jobSchema>;

function reasonOf({ reason }: Job, outlook: Outlook | undefined): string | null {
  if (!outlook) return reason;
  return reason === null ? outlook.reason : `${outlook.reason} (it was reclaimed: ${reason})`;
}

export function jobReply(job: Job, now: number, outlook?: Outlook): JobReply {
  return {
    ...holding.holdingReply(job),
    status: job.status,
    ...holding.demandReply(job.demand, job.run?.allocations ?? []),
    together: job.demand.together,
    apart: job.demand.apart,
    notice: isoDuration(job.noticeSeconds),
    minRun: isoDuration(job.minRunSeconds),
    duration: field.durationOrNull(job.durationSeconds),
    onReclaim: job.onReclaim,
    resumeOn: job.resumeOn,
    priority: job.priority,
    lease: job.lease,
    notify: job.notify,
    runningSince: field.instantOrNull(job.run?.start),
    guaranteedUntil: field.instantOrNull(guaranteedUntil(job)),
    expectedUntil: field.instantOrNull(job.run?.expectedUntil),
    deadline: job.status === 'reclaiming' ? field.instantOrNull(job.run?.deadline) : null,
    reason: reasonOf(job, outlook),
    expectedStart: field.instantOrNull(outlook?.expectedStart),
    ranFor: isoDuration(job.ranSeconds),
    reclaims: job.reclaims,
    ...holding.priceReply(job.price, jobCost(job, now)),
    failures: job.failures,
    warnings: holding.warningsReply(job.warnings),
    checkpoint: job.checkpoint,
    ...withoutSecrets(job.work),
    exitCode: job.exitCode,
  };
}
