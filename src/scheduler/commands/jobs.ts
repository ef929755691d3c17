import type { Demand } from '../../model/allocation.ts';
import { type Holding, NONE } from '../../model/holding.ts';
import { canRun, isUnfinishedJob, type Job, needsLogin, workKindOf } from '../../model/job.ts';
import type { Lease } from '../../model/lease.ts';
import { type Caller, loginOf, roleIn } from '../../model/people.ts';
import type { Provider } from '../../model/provider.ts';
import { invalid, Refusal } from '../../model/refusal.ts';
import { formatDuration } from '../../model/time/durations.ts';
import { formatResources } from '../../model/values/amounts.ts';
import { type Fields, isSame, type MapPatch, mergeMap, withFields } from '../../model/values/patch.ts';
import type { LabelValue } from '../../model/values/selectors.ts';
import { isAssignedTo, isInLeaseOf, isOwnAssigneeJob, jobSeenBy } from '../access/assignees.ts';
import { SITE_ADMIN } from '../access/callers.ts';
import {
  canSee,
  notFound,
  projectToActIn,
  requireAdmin,
  requireChangeable,
  requireVersion,
} from '../access/rights.ts';
import {
  checkedDemand,
  checkLabelCount,
  type HoldingInput,
  newHolding,
  nextRenewBy,
} from '../admission/holdings.ts';
import { copiesWhenEmpty } from '../placement/candidates/shares.ts';
import { forecast } from '../queries/advice/forecast.ts';
import type { Advice } from '../queries/advice/refusal.ts';
import { isOpenTo, leaseCopiesFor, leaseCopiesOf, sharesIn } from '../reconcilers/jobs/inside/copies.ts';
import { hasRelations, withinRelations } from '../reconcilers/jobs/relations.ts';
import { settle } from '../reconcilers/settle.ts';
import type { Draft, View } from '../state/draft.ts';
import type { Schedule } from '../state/schedule.ts';
import type { Work } from '../state/work.ts';
import { endJob, reclaimNow } from '../transitions/job.ts';
import { hypotheticalLease } from './leases/create.ts';
import { requireOpenLease } from './leases/lifecycle.ts';

const DEFAULT_NOTICE_SECONDS = 120;

export interface JobInput
  extends HoldingInput,
    Fields<
      Pick<
        Job,
        'noticeSeconds' | 'minRunSeconds' | 'durationSeconds' | 'onReclaim' | 'resumeOn' | 'priority' | 'work'
      >
    > {
  readonly demand: Demand;
  readonly lease?: string | undefined;
  readonly notify?: boolean | undefined;
}

type JobPatch = Fields<{ name: string | null; labels: MapPatch<LabelValue> | null; notify: boolean }>;

function settled(draft: Draft, job: Job): Job {
  settle(draft);
  return draft.latest('jobs', job);
}

function capped(path: string, seconds: number, most: number): number {
  if (seconds <= most) return seconds;
  throw invalid(
    path,
    `this site allows at most ${formatDuration(most)} (${path}); ask for less, or book a lease`,
  );
}

/**
 * The refusal of a job that no set of providers could ever run. It carries the job, so that advice can be
 * worked out outside the lock.
 */
export class NeverFits extends Refusal {
  readonly job: Job;

  constructor(job: Job, detail: string) {
    super('no-capacity', detail, { exhaustive: true });
    this.job = job;
  }
}

/**
 * Explains which providers have no room for a copy even when empty. A later start would not help, so none is
 * offered.
 */
export function* adviseOnJob(view: View, { job, message }: NeverFits): Work<Advice> {
  const lease = hypotheticalLease(view, SITE_ADMIN, {
    project: job.project,
    start: 'now',
    durationSeconds: 1,
    reservations: [job.demand],
  });
  const { reservations } = yield* forecast(view, lease, {
    ignoreFilters: ['status', 'owner', 'maintenance', 'busy', 'jobs'],
  });
  return { detail: message, reservations, earliestStart: null };
}

/** Returns the places whose providers could run a job's work. It refuses the job if there are places, but none could. */
function requireRunner<Place extends { readonly provider: Provider }>(
  { state }: View,
  job: Job,
  places: readonly Place[],
): readonly Place[] {
  const kind = workKindOf(job);
  if (kind === 'any' || places.length === 0) return places;
  const able = places.filter(({ provider }) => canRun(provider, kind));
  if (able.length === 0)
    throw new Refusal(
      'no-capacity',
      `This job could never run: none of the providers that it may use runs ${kind}s; ${kind === 'image' ? 'leave the image out' : 'give it an image'}, or choose providers with runs=${kind}`,
      { exhaustive: true, earliestStart: null },
    );
  if (loginOf(job, state.records) !== null || !able.every(({ provider }) => needsLogin(provider)))
    return able;
  const remedy = job.user === null ? `projects edit ${job.project}` : `users edit ${job.user}`;
  throw invalid(
    job.work?.shell ? 'shell' : 'command',
    `this job could never run, because ${job.user ?? `the project ${job.project}`} has no account on the hosts; an administrator sets one with "leasehold ${remedy} --login ACCOUNT"`,
  );
}

function requireConsistentWork({ work }: Job): void {
  const beside = work?.shell && Object.keys(work).find((name) => name !== 'shell');
  if (beside) throw invalid(beside, 'a shell runs only what its user types; leave one of them out');
  if (work?.folder && (work.folder.length === 0 || work.command === undefined || work.image !== undefined))
    throw invalid('folder', 'it needs at least one upload, and a command with no image');
  const twice = Object.keys(work?.secretEnv ?? {}).find((name) => Object.hasOwn(work?.env ?? {}, name));
  if (twice !== undefined) throw invalid(`secretEnv.${twice}`, 'it is in env too; keep one');
}

/** Counts the copies of a job that places could hold together. It may stop counting once there are enough. */
function mostCopies<Place>(
  demand: Demand,
  places: readonly Place[],
  roomIn: (place: Place) => [schedule: Schedule, copies: number],
): number {
  const slots: Schedule[] = [];
  for (const place of places) {
    const [schedule, copies] = roomIn(place);
    for (let copy = 0; copy < Math.min(copies, demand.count); copy++) slots.push(schedule);
    if (slots.length >= demand.count && !hasRelations(demand)) break;
  }
  return withinRelations(demand, slots, (schedule) => schedule).length;
}

function relationsText({ together, apart }: Demand): string {
  return (together ? ` with the same ${together}` : '') + (apart ? `, each with another ${apart}` : '');
}

/** Refuses a borrower that the matching providers would have no room for even when empty. */
function requireRoomOnSite(draft: Draft, job: Job): void {
  const { demand } = job;
  const matching = draft.state.inventory.matching(demand.where);
  const able = requireRunner(draft, job, matching);
  const most = mostCopies(demand, able, (schedule) => [schedule, copiesWhenEmpty(schedule, demand)]);
  if (most >= demand.count) return;
  const what = demand.resources ? formatResources(demand.resources) : 'a whole host';
  throw new NeverFits(
    job,
    `This job could never run: it needs ${demand.count} × ${what}${relationsText(demand)}, and the ${able.length} provider(s) that match hold ${most} when empty; ask for less, or widen its selector`,
  );
}

/** Returns the project of a job that an assignee submits: their own, or the lease's if they can act in none. */
function projectOfAssignee(view: View, caller: Caller, lease: Lease, named: string | undefined): string {
  const own = Object.keys(caller.projects).filter((project) => roleIn(caller, project) !== 'reader');
  const isInLeasesProject = canSee(caller, lease) || own.length === 0;
  const project = named ?? (isInLeasesProject ? lease.project : own.length === 1 ? own[0] : undefined);
  return project === lease.project && isInLeasesProject ? project : projectToActIn(view, caller, project);
}

/**
 * Returns the lease that a new job names, and the job's shared fields. Any member of the lease's project may run
 * jobs in it, whoever booked it. Anyone else may run jobs in the copies that are assigned to them.
 */
function holdingInside(
  draft: Draft,
  caller: Caller,
  id: string,
  input: JobInput,
): { lease: Lease; holding: Holding; isAssigneeOnly: boolean } {
  const lease = draft.find('leases', id);
  const isAssignee = lease !== undefined && isAssignedTo(caller, lease);
  if (
    !lease ||
    !(isAssignee || (canSee(caller, lease) && (input.project ?? lease.project) === lease.project))
  )
    throw notFound('lease', id);
  requireOpenLease(draft, lease, 'given a job');
  const project = isAssignee ? projectOfAssignee(draft, caller, lease, input.project) : lease.project;
  const isMember = (roleIn(caller, lease.project) ?? 'reader') !== 'reader';
  const isAssigneeOnly = isAssignee && !(isMember && project === lease.project);
  const submitter: Caller = isAssigneeOnly ? { ...caller, projects: { [project]: 'member' } } : caller;
  return { lease, holding: newHolding(draft, submitter, { ...input, project }, draft.now), isAssigneeOnly };
}

/** Refuses an inside job that its lease would have no room for even when empty and undamaged. */
function requireRoomInside(view: View, lease: Lease, job: Job): void {
  const copies = [...leaseCopiesOf(view, lease).values()];
  if (!copies.some((copy) => isOpenTo(copy, job))) {
    throw new Refusal(
      'forbidden',
      'Every copy of this lease is assigned to someone else; ask its holder to assign you one',
    );
  }
  // A lease that has not started may still move, but it will hardly move to providers of another kind.
  requireRunner(
    view,
    job,
    copies.map(({ schedule }) => schedule),
  );
  const { count, resources } = job.demand;
  const usable = leaseCopiesFor(view, copies, job);
  const most = mostCopies(job.demand, usable, (copy) => [copy.schedule, [...sharesIn(copy, job)].length]);
  if (most >= count) return;
  const what = resources ? formatResources(resources) : 'a whole copy';
  throw new Refusal(
    'no-capacity',
    `This job could never run in its lease: it needs ${count} × ${what}${relationsText(job.demand)}, and the copies that it may use hold ${most} when empty; ask for less, or enlarge the lease`,
    { exhaustive: true, earliestStart: null },
  );
}

export function createJob(draft: Draft, caller: Caller, input: JobInput): Job {
  const { maxNoticeSeconds, maxMinRunSeconds } = draft.policy;
  const { lease, holding, isAssigneeOnly } =
    input.lease === undefined
      ? { lease: null, holding: newHolding(draft, caller, input, draft.now), isAssigneeOnly: false }
      : holdingInside(draft, caller, input.lease, input);
  const job: Job = {
    status: 'queued',
    ...holding,
    demand: checkedDemand(draft, input.demand, ''),
    noticeSeconds: capped(
      'notice',
      input.noticeSeconds ?? Math.min(DEFAULT_NOTICE_SECONDS, maxNoticeSeconds),
      maxNoticeSeconds,
    ),
    minRunSeconds: capped('minRun', input.minRunSeconds ?? 0, maxMinRunSeconds),
    durationSeconds: input.durationSeconds ?? null,
    onReclaim: input.onReclaim ?? (input.work?.shell ? 'stop' : 'shelve'),
    resumeOn: input.resumeOn ?? 'any',
    homes: null,
    failures: NONE,
    warnings: NONE,
    priority: input.priority ?? 0,
    lease: lease?.id ?? null,
    isAssigneeOnly,
    notify: input.notify ?? false,
    fairShare: null,
    earmark: null,
    run: null,
    claim: null,
    ranSeconds: 0,
    reclaims: 0,
    price: null,
    firstWait: null,
    checkpoint: null,
    work: input.work ?? null,
    exitCode: null,
    reason: null,
  };
  if (job.priority > 0) requireAdmin(caller, 'give a job a priority above 0');
  requireConsistentWork(job);
  if (lease) requireRoomInside(draft, lease, job);
  else requireRoomOnSite(draft, job);
  return settled(draft, draft.put('jobs', job, 'job.created'));
}

function jobToChange(draft: Draft, caller: Caller, id: string): Job {
  const job = draft.find('jobs', id);
  return job && isOwnAssigneeJob(caller, job) ? job : requireChangeable(caller, 'job', id, job);
}

function wrongStatus(job: Job, rule: string): Refusal {
  return new Refusal('conflict', `This job is ${job.status}, and ${rule}`);
}

export function editJob(draft: Draft, caller: Caller, id: string, patch: JobPatch, ifVersion?: number): Job {
  const job = jobToChange(draft, caller, id);
  requireVersion(job, ifVersion);
  if (!isUnfinishedJob(job)) throw wrongStatus(job, 'only an unfinished job can be changed');
  const edited = withFields(job, {
    name: patch.name,
    notify: patch.notify,
    labels: checkLabelCount(mergeMap(job.labels, patch.labels)),
  });
  return isSame(edited, job) ? job : draft.revise('jobs', edited);
}

/**
 * Gives a job's capacity back before the deadline of its notice. The reply shows the job as the release left
 * it, even if it resumes at once.
 */
export function releaseJob(draft: Draft, caller: Caller, id: string, checkpoint?: string): Job {
  const job = jobToChange(draft, caller, id);
  if (job.status !== 'reclaiming')
    throw wrongStatus(job, 'a release answers a notice; finish or delete it to stop it');
  return reclaimNow(draft, { ...job, checkpoint: checkpoint ?? job.checkpoint }, job.reason);
}

export function finishJob(draft: Draft, caller: Caller, id: string): Job {
  const job = jobToChange(draft, caller, id);
  if (job.status === 'finished') return job;
  if (!job.run) throw wrongStatus(job, 'only a running job can finish; delete one that is no longer needed');
  return endJob(draft, job, 'finished', null);
}

export function renewJob(draft: Draft, caller: Caller, id: string): Job {
  const job = jobToChange(draft, caller, id);
  if (!isUnfinishedJob(job)) throw wrongStatus(job, 'cannot be renewed; submit a new one');
  const renewBy = nextRenewBy(draft, 'job', job, draft.now);
  return renewBy === job.renewBy ? job : draft.revise('jobs', { ...job, renewBy });
}

/** Cancels a job. Whoever may change a lease may cancel any job in it. */
export function deleteJob(draft: Draft, caller: Caller, id: string): Job {
  const found = draft.find('jobs', id);
  const job = found && isInLeaseOf(draft, caller, found) ? found : jobToChange(draft, caller, id);
  return jobSeenBy(caller, isUnfinishedJob(job) ? endJob(draft, job, 'cancelled', null) : job);
}
