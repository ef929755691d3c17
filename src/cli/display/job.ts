import type { Job } from '../../client/index.ts';
import { carriedFolderOf } from '../../model/job.ts';
import { costText } from '../../model/statement.ts';
import { commandLine, shellQuoted } from '../../model/values/quoting.ts';
import type { Clock } from '../../terminal/clock.ts';
import { type Column, type Field, fields } from '../../terminal/output.ts';
import { shortened } from '../../terminal/text.ts';
import { troubleFields } from './provider.ts';
import { copyLines } from './reservation.ts';
import { demandText, durationText, labelsText, placesText, shortId, titleOf } from './values.ts';

const PLACES_IN_BRIEF = 4;
const WIDEST_CELL = 40;

export function jobColumns(clock: Clock): Column<Job>[] {
  const until = ({ deadline, expectedUntil }: Job): string => {
    const time = deadline ?? expectedUntil;
    return time === null ? '' : clock.local(time);
  };
  return [
    { title: 'ID', cell: ({ id }) => shortId(id) },
    { title: 'NAME', cell: ({ name }) => shortened(name ?? '', WIDEST_CELL) },
    { title: 'PROJECT', cell: ({ project }) => project },
    { title: 'USER', cell: ({ user }) => user ?? '', optional: true },
    { title: 'STATUS', cell: ({ status }) => status },
    { title: 'NEEDS', cell: (job) => shortened(demandText(job), WIDEST_CELL) },
    { title: 'PLACED ON', cell: ({ allocations }) => placesText(allocations, 1), optional: true },
    { title: clock.columnTitle('UNTIL'), cell: until, optional: true },
    {
      title: clock.columnTitle('EXPECTED START'),
      cell: ({ expectedStart }) => (expectedStart ? clock.local(expectedStart) : ''),
      optional: true,
    },
  ];
}

function runFields(job: Job, clock: Clock, mostPlaces: number): Field[] {
  const at = (time: string | null): string | null => time && clock.withDistance(time);
  return [
    ['Needs', job.lease && !job.resources ? `${job.count} × a whole copy of its lease` : demandText(job)],
    ['Together', job.together],
    ['Apart', job.apart],
    ['Lease', job.lease],
    ['Placed on', placesText(job.allocations, mostPlaces)],
    ['Safe until', job.deadline === null && at(job.guaranteedUntil)],
    ['Needed back', job.deadline === null && at(job.expectedUntil)],
    ['Deadline', at(job.deadline)],
    ['Expected start', at(job.expectedStart)],
    ['Renew by', at(job.renewBy)],
    ['Reason', job.reason],
    ['Checkpoint', job.checkpoint],
  ];
}

function workFields({ id, shell, command, image, workdir, folder, env = {}, secretEnv = {} }: Job): Field[] {
  const variables = Object.entries(env).map(([name, value]) => `${name}=${shellQuoted(value)}`);
  return [
    ['Command', shell ? 'a shell over SSH' : command && commandLine(command)],
    ['Image', image],
    ['Folder', folder && `~/${carriedFolderOf(id)}`],
    ['Workdir', workdir],
    ['Env', variables.join(' ')],
    ['Secrets', Object.keys(secretEnv).join(' ')],
  ];
}

/** Returns the lines that a command prints after it has changed a job. */
export function jobReport(verb: string, job: Job, clock: Clock): string[] {
  return [
    `${verb} ${titleOf(job)} in project ${job.project}. It is ${job.status}.`,
    '',
    ...fields(runFields(job, clock, PLACES_IN_BRIEF)),
    ...copyLines([job.allocations], PLACES_IN_BRIEF),
  ];
}

export function jobDetails(job: Job, clock: Clock): string[] {
  return fields([
    ['Job', job.id],
    ['Name', job.name],
    ['Project', job.project],
    ['User', job.user],
    ['Status', job.status],
    ['Exit code', job.exitCode?.toString()],
    ...workFields(job),
    ['Running since', job.runningSince && clock.withDistance(job.runningSince)],
    ...runFields(job, clock, Infinity),
    ['Notice', durationText(job.notice) || 'none'],
    ['Minimum run', durationText(job.minRun)],
    ['Runs at most', durationText(job.duration)],
    ['Renew within', durationText(job.renewWithin)],
    ['On reclaim', job.onReclaim],
    ['Resumes on', job.resumeOn === 'same-host' && 'the same host'],
    ['Cost so far', costText(job)],
    ['Priority', String(job.priority)],
    ['Reclaims', String(job.reclaims)],
    ...troubleFields(job, clock),
    ['Labels', labelsText(job.labels)],
  ]).concat(copyLines([job.allocations], Infinity));
}
