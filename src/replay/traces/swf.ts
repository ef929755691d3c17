import { UNIT } from '../../model/values/amounts.ts';
import { type FieldReader, readFields } from './fields.ts';
import { cappedRun, Skipped, type Trace, type TraceJob } from './trace.ts';

export const SWF_UNITS = ['hosts', 'cores'] as const;

/** What an SWF file's processors are. */
export type SwfUnit = (typeof SWF_UNITS)[number];

const GROUP_FIELD = 13;
const ONE_CORE = { cpu: UNIT };

/** A job, or why it cannot be replayed. SWF writes -1 for what is not known. */
function jobOf(field: FieldReader, fieldCount: number, unit: SwfUnit): TraceJob | string {
  const submit = field(2, 'submit time');
  const runSeconds = field(4, 'run time');
  const asked = field(8, 'requested processors');
  const count = asked > 0 ? asked : field(5, 'allocated processors');
  const requested = field(9, 'requested time');
  const group = fieldCount >= GROUP_FIELD ? field(GROUP_FIELD, 'group') : -1;
  if (runSeconds < 0) return 'no run time';
  if (submit < 0) return 'no submit time';
  if (count <= 0) return 'no size';
  const requestedSeconds = requested > 0 ? requested : null;
  return {
    submit,
    runSeconds: cappedRun(runSeconds, requestedSeconds),
    requestedSeconds,
    demand: unit === 'hosts' ? { count } : { count, resources: ONE_CORE },
    project: group < 0 ? null : `group-${group}`,
  };
}

/** Reads the Standard Workload Format of the Parallel Workloads Archive. */
export function readSwf(text: string, unit: SwfUnit): Trace<TraceJob> {
  const items: TraceJob[] = [];
  const skipped = new Skipped();
  readFields(text, (field, fieldCount) => {
    const job = jobOf(field, fieldCount, unit);
    if (typeof job === 'string') skipped.add(job);
    else items.push(job);
  });
  return { dated: false, items, skipped };
}
