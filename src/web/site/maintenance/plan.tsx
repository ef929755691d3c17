import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Lease, MaintenanceRequest, PlannedMaintenance } from '../../../client/index.ts';
import { writeSelector } from '../../format/selector.ts';
import { DAY, HOUR, instantOf } from '../../format/time.ts';
import { counted, listed, numberText } from '../../format/words.ts';
import type { Zone } from '../../format/zone.ts';
import { DateTimeField, TextField } from '../../parts/field.tsx';
import { FormDialog } from '../../parts/form-dialog.tsx';
import { LabelFilter } from '../../parts/label-filter.tsx';
import { Notice } from '../../parts/notice.tsx';
import { toast } from '../../parts/toast.tsx';
import { postOnce } from '../../state/action.ts';
import { client } from '../../state/client.ts';
import { useLoad } from '../../state/load.ts';
import { now } from '../../state/now.ts';
import { useZone } from '../../state/zone.ts';
import { Affected, Fate } from '../parts/affected.tsx';
import { useForm } from '../parts/forms.ts';

/** Each takes a request. */
const MOST_NAMED = 100;

type Values = Readonly<Record<'reason' | 'names' | 'where' | 'start' | 'end', string>>;

interface Preview {
  /** What it was asked for. It is void once the form says otherwise. */
  readonly values: Values;
  readonly planned: PlannedMaintenance;
  readonly leases: readonly Lease[];
}

function namesIn({ names }: Values): string[] {
  return names.split(/[\s,;]+/).filter(Boolean);
}

function requestOf(values: Values, zone: Zone): MaintenanceRequest {
  const [start, end] = [zone.fromInput(values.start), zone.fromInput(values.end)];
  if (start === undefined || end === undefined) throw new Error('Give a start and an end');
  const names = namesIn(values);
  const named = names.length > 0 && writeSelector([{ key: 'name', operator: 'in', values: names }]);
  return {
    name: values.reason.trim() || undefined,
    where: [named, values.where].filter(Boolean).join(),
    start: instantOf(start),
    end: instantOf(end),
  };
}

async function previewOf(values: Values, zone: Zone): Promise<Preview> {
  const planned = await client.maintenance.create({ ...requestOf(values, zone), dryRun: true });
  const missing = namesIn(values).filter((name) => !planned.providers.includes(name));
  if (missing.length > 0)
    throw new Error(
      `No host that matches is called ${listed(missing, 5)}. Check the spelling and the filters`,
    );
  const ids = [...new Set([...planned.degraded, ...planned.moved])].slice(0, MOST_NAMED);
  return { values, planned, leases: await Promise.all(ids.map((id) => client.leases.get(id))) };
}

function outcomeText({ moved, degraded }: PlannedMaintenance): string {
  const parts = [
    moved.length > 0 && `${counted(moved.length, 'lease')} will move to other hosts.`,
    degraded.length > 0 && `${counted(degraded.length, 'lease')} cannot move, and will be degraded.`,
  ];
  return parts.filter(Boolean).join(' ') || 'No lease is affected.';
}

function Outcome({ planned, leases }: Preview): VNode {
  const { providers, degraded } = planned;
  return (
    <>
      <Notice tone={degraded.length > 0 ? 'warn' : 'info'} title={outcomeText(planned)} isAlert>
        <p>
          It closes {counted(providers.length, 'host')}: {listed(providers, 5)}. Jobs there get notice before
          it starts.
          {leases.length === MOST_NAMED && ` These are the first ${numberText(MOST_NAMED)} leases.`}
        </p>
      </Notice>
      {leases.length > 0 && (
        <Affected rows={leases} title="Effect" cell={({ id }) => <Fate isMoved={!degraded.includes(id)} />} />
      )}
    </>
  );
}

interface PlanProps {
  /** The host to begin with. */
  readonly name?: string;
  readonly onPlanned?: () => void;
  readonly onClose: () => void;
}

/** Nothing is planned until who is affected has been shown for just what the form says. */
export function PlanMaintenance({ name = '', onPlanned, onClose }: PlanProps): VNode {
  const zone = useZone();
  const tomorrow = Math.ceil(now() / HOUR) * HOUR + DAY;
  const [values, bind] = useForm<Values>({
    reason: '',
    names: name,
    where: '',
    start: zone.toInput(tomorrow),
    end: zone.toInput(tomorrow + 2 * HOUR),
  });
  const labels = useLoad((signal) => client.labels({}, { signal }), []);
  const [latest, setPreview] = useState<Preview>();
  const preview = latest?.values === values ? latest : undefined;
  const submit = async (): Promise<void> => {
    if (!preview) return setPreview(await previewOf(values, zone));
    const { providers } = await postOnce(client.maintenance.create, requestOf(values, zone));
    toast(`Planned maintenance of ${listed(providers, 2)}.`);
    onPlanned?.();
    onClose();
  };
  return (
    <FormDialog
      title="Plan maintenance"
      verb={preview ? 'Plan it' : 'See who is affected'}
      onSubmit={submit}
      onClose={onClose}
      isWide
      outcome={preview && <Outcome {...preview} />}
    >
      <div class="columns">
        <TextField
          label="Reason"
          placeholder="Firmware update"
          hint="Everyone can read it."
          {...bind('reason')}
        />
        <TextField
          label="Hosts"
          placeholder={values.where ? 'All that match the filters' : 'All of them'}
          hint="Names, with commas between."
          {...bind('names')}
        />
      </div>
      {name === '' && (
        <LabelFilter
          labels={labels.data?.labels ?? []}
          where={values.where}
          onChange={bind('where').onChange}
        />
      )}
      <div class="columns">
        <DateTimeField label="Start" required {...bind('start')} />
        <DateTimeField label="End" required {...bind('end')} />
      </div>
    </FormDialog>
  );
}
