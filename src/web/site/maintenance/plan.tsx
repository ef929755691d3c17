import type { VNode } from 'preact';
import type { Lease, MaintenanceRequest, PlannedMaintenance } from '../../../client/index.ts';
import { BOUNDS } from '../../../model/bounds.ts';
import { writeSelector } from '../../format/selector.ts';
import { DAY, HOUR, instantOf } from '../../format/time.ts';
import { counted, listed, numberText } from '../../format/words.ts';
import type { Zone } from '../../format/zone.ts';
import { DateTimeField, TextField } from '../../parts/field.tsx';
import { Notice } from '../../parts/notice.tsx';
import { toast } from '../../parts/toast.tsx';
import { postOnce } from '../../state/action.ts';
import { client } from '../../state/client.ts';
import { now } from '../../state/now.ts';
import { useZone } from '../../state/zone.ts';
import { Affected, Fate } from '../parts/affected.tsx';
import { useForm } from '../parts/forms.ts';
import { namesIn, requireFound } from '../parts/host-names.ts';
import { type HostChoice, HostsField } from '../parts/hosts-field.tsx';
import { PreviewDialog } from '../parts/preview-dialog.tsx';

/** Each takes a request. */
const MOST_NAMED = 100;

interface Values extends Readonly<Record<'reason' | 'start' | 'end', string>> {
  readonly hosts: HostChoice;
}

interface Preview {
  readonly planned: PlannedMaintenance;
  readonly leases: readonly Lease[];
}

function selectorOf({ names, where }: HostChoice): string {
  const values = namesIn(names);
  const named = values.length > 0 && writeSelector([{ key: 'name', operator: 'in', values }]);
  const selector = [named, where].filter(Boolean).join();
  if (selector.length > BOUNDS.selectorLength)
    throw new Error('That is too many names for one window. Choose the hosts by a label, or plan several');
  return selector;
}

function requestOf(values: Values, zone: Zone): MaintenanceRequest {
  const [start, end] = [zone.fromInput(values.start), zone.fromInput(values.end)];
  if (start === undefined || end === undefined) throw new Error('Give a start and an end');
  return {
    name: values.reason.trim() || undefined,
    where: selectorOf(values.hosts),
    start: instantOf(start),
    end: instantOf(end),
  };
}

async function previewOf(values: Values, zone: Zone): Promise<Preview> {
  const planned = await client.maintenance.create({ ...requestOf(values, zone), dryRun: true });
  requireFound(namesIn(values.hosts.names), planned.providers);
  const ids = [...new Set([...planned.degraded, ...planned.moved])].slice(0, MOST_NAMED);
  return { planned, leases: await Promise.all(ids.map((id) => client.leases.get(id))) };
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
  readonly onPlanned: () => void;
  readonly onClose: () => void;
}

export function PlanMaintenance({ name = '', onPlanned, onClose }: PlanProps): VNode {
  const zone = useZone();
  const tomorrow = Math.ceil(now() / HOUR) * HOUR + DAY;
  const [values, bind] = useForm<Values>({
    reason: '',
    hosts: { names: name, where: '' },
    start: zone.toInput(tomorrow),
    end: zone.toInput(tomorrow + 2 * HOUR),
  });
  const plan = async (): Promise<void> => {
    const { providers } = await postOnce(client.maintenance.create, requestOf(values, zone));
    toast(`Planned maintenance of ${counted(providers.length, 'host')}.`);
    onPlanned();
  };
  return (
    <PreviewDialog
      title="Plan maintenance"
      verbs={['See who is affected', 'Plan it']}
      values={values}
      look={() => previewOf(values, zone)}
      gistOf={({ planned }) => [planned.providers, planned.moved, planned.degraded]}
      show={(preview) => <Outcome {...preview} />}
      act={plan}
      onClose={onClose}
    >
      <TextField
        label="Reason"
        placeholder="Firmware update"
        hint="Everyone can read it."
        {...bind('reason')}
      />
      <HostsField {...bind('hosts')} />
      <div class="columns">
        <DateTimeField label="Start" required {...bind('start')} />
        <DateTimeField label="End" required {...bind('end')} />
      </div>
    </PreviewDialog>
  );
}
