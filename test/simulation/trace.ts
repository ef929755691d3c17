import { T0 } from '../support/site.ts';
import { allocationsOf } from './model/uses.ts';
import type { Step } from './step.ts';

const STEPS_SHOWN = Number(process.env.SIMULATION_TRACE ?? 10);

function shares(allocations) {
  const marks = ({ role, broken, awaited }) =>
    (role ? ' standby' : '') + (broken ? ' broken' : '') + (awaited ? ' awaited' : '');
  const parts = ({ whole, items, numa }) =>
    whole ? '' : [items, numa].map((each) => JSON.stringify(each)).join('');
  return allocations
    .map(
      (each) =>
        `${each.provider}:${each.whole ? 'whole' : JSON.stringify(each.resources)}${parts(each)}${marks(each)}`,
    )
    .join(' ');
}

function summary(kind: string, record) {
  const { id, status, run } = record;
  if (kind === 'leases') {
    return `lease ${id} ${status} [${record.start}, ${record.end}) ready ${record.readyAt} ${shares(allocationsOf(record))}`;
  }
  if (kind === 'grants') {
    const holder = record.lease ? `lease ${record.lease}` : `job ${record.job}`;
    return `grant ${id} of ${holder} ${shares([record.allocation])} want ${record.want} state ${record.state}`;
  }
  if (kind !== 'jobs') return JSON.stringify(record);
  const terms = `notice ${record.noticeSeconds} minRun ${record.minRunSeconds} ran ${record.ranSeconds}/${record.durationSeconds}`;
  return `job ${id} ${status} ${terms} ${run ? `from ${run.start} deadline ${run.deadline} ${shares(run.allocations)}` : ''}`;
}

function describeStep({ request, refusal, changes, before }: Step) {
  const what = request
    ? `${request.caller.actor} ${request.command.name} ${JSON.stringify(request.args)}`
    : 'tick';
  return [
    `${before.now} ${what} ${refusal ? `refused: ${refusal.message}` : ''}`,
    ...changes.map(({ event, kind, record }) => `    ${event ?? kind}: ${summary(kind, record)}`),
  ];
}

/** The broken promise, the site and the last steps, with short ids and times in seconds from the beginning. */
export function describeFailure(seed: number, steps: Step[], error: Error) {
  const shown = steps.slice(-STEPS_SHOWN);
  const site = (['providers', 'leases', 'cleanings', 'maintenance', 'jobs', 'grants'] as const).flatMap(
    (kind) => (shown[0]?.before.all(kind) ?? []).map((record) => `    ${summary(kind, record)}`),
  );
  return [`SIMULATION_SEED=${seed}: ${error.message}`, '', 'From', ...site, ...shown.flatMap(describeStep)]
    .join('\n')
    .replace(/\b([0-9a-f]{4})[0-9a-f]{4}-[0-9a-f-]{27}/g, '#$1')
    .replace(/\b1[89]\d{8}\b/g, (time) => `@${Number(time) - T0}`);
}
