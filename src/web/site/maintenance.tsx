// The Maintenance tab: the list of windows, and the dialog that plans one.
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import {
  collect,
  type Lease,
  type Maintenance,
  type MaintenanceRequest,
  type PlannedMaintenance,
} from '../../client/index.ts';
import { BOUNDS } from '../../model/bounds.ts';
import { writeSelector } from '../../model/values/selectors.ts';
import { Button } from '../components/button.tsx';
import { ConfirmDialog } from '../components/dialog.tsx';
import { DateTimeField, TextField } from '../components/field.tsx';
import { Badge } from '../components/indicators.tsx';
import { Notice, toast } from '../components/messages.tsx';
import { EmptyState, Loaded } from '../components/placeholders.tsx';
import { Pane } from '../components/section.tsx';
import { type Column, PagedTable } from '../components/table.tsx';
import { Mistake } from '../format/causes.ts';
import { countText, listText, numberText } from '../format/text.ts';
import { DAY, HOUR, instantOf, relativeText, secondsOf } from '../format/time.ts';
import type { Zone } from '../format/zone.ts';
import { client } from '../state/client.ts';
import { now, useNow } from '../state/clock.ts';
import { type Load, useLoad, usePoll } from '../state/load.ts';
import { useZone } from '../state/preferences.ts';
import { href } from '../state/router.ts';
import { AffectedTable, MoveOutcomeBadge } from './components/affected-table.tsx';
import { type HostChoice, HostsField } from './components/fields.tsx';
import { parseHostNames, requireFound, useForm } from './components/form-values.ts';
import { PreviewDialog } from './components/preview-dialog.tsx';

/** Loads the maintenance windows that have not ended, earliest first. */
export function useMaintenanceWindows(): Load<Maintenance[]> {
  const windows = useLoad((signal) => collect(client.maintenance.all({}, { signal })), [], ['provider.*']);
  usePoll(windows.reload);
  return windows;
}

/** The preview needs one request for each lease that it shows. */
const MAX_LEASES_SHOWN = 100;

interface Values extends Readonly<Record<'reason' | 'start' | 'end', string>> {
  readonly hosts: HostChoice;
}

interface Preview {
  readonly planned: PlannedMaintenance;
  readonly leases: readonly Lease[];
}

function selectorOf({ names, where }: HostChoice): string {
  const values = parseHostNames(names);
  const named = values.length > 0 && writeSelector([{ key: 'name', operator: 'in', values }]);
  const selector = [named, where].filter(Boolean).join();
  if (selector.length > BOUNDS.selectorLength)
    throw new Mistake(
      'where',
      'That is too many names for one window. Choose the hosts by a label, or plan several',
    );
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
  requireFound(parseHostNames(values.hosts.names), planned.providers);
  const ids = [...new Set([...planned.degraded, ...planned.moved])].slice(0, MAX_LEASES_SHOWN);
  return { planned, leases: await Promise.all(ids.map((id) => client.leases.get(id))) };
}

function outcomeText({ moved, degraded }: PlannedMaintenance): string {
  const parts = [
    moved.length > 0 && `${countText(moved.length, 'lease')} will move to other hosts.`,
    degraded.length > 0 && `${countText(degraded.length, 'lease')} cannot move, and will be degraded.`,
  ];
  return parts.filter(Boolean).join(' ') || 'No lease is affected.';
}

function Outcome({ planned, leases }: Preview): VNode {
  const { providers, degraded } = planned;
  return (
    <>
      <Notice tone={degraded.length > 0 ? 'warn' : 'info'} title={outcomeText(planned)} isAlert>
        <p>
          It closes {countText(providers.length, 'host')}: {listText(providers, 5)}. Jobs there get notice
          before it starts.
          {leases.length === MAX_LEASES_SHOWN &&
            ` These are the first ${numberText(MAX_LEASES_SHOWN)} leases.`}
        </p>
      </Notice>
      {leases.length > 0 && (
        <AffectedTable
          rows={leases}
          title="Effect"
          cell={({ id }) => <MoveOutcomeBadge isMoved={!degraded.includes(id)} />}
        />
      )}
    </>
  );
}

interface PlanProps {
  /** The host that is filled in when the dialog opens. */
  readonly name?: string;
  readonly onPlanned: () => void;
  readonly onClose: () => void;
}

export function PlanMaintenanceDialog({ name = '', onPlanned, onClose }: PlanProps): VNode {
  const zone = useZone();
  const tomorrow = Math.ceil(now() / HOUR) * HOUR + DAY;
  const [values, bind] = useForm<Values>({
    reason: '',
    hosts: { names: name, where: '' },
    start: zone.toInput(tomorrow),
    end: zone.toInput(tomorrow + 2 * HOUR),
  });
  const plan = async (): Promise<void> => {
    const { providers } = await client.maintenance.create(requestOf(values, zone));
    toast(`Planned maintenance of ${countText(providers.length, 'host')}.`);
    onPlanned();
  };
  return (
    <PreviewDialog
      title="Plan maintenance"
      verbs={['See who is affected', 'Plan it']}
      values={values}
      loadPreview={() => previewOf(values, zone)}
      comparedPart={({ planned }) => [planned.providers, planned.moved, planned.degraded]}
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

export function MaintenanceList(): VNode {
  const zone = useZone();
  const now = useNow();
  const windows = useMaintenanceWindows();
  const [isPlanning, setPlanning] = useState(false);
  const [ending, setEnding] = useState<Maintenance>();
  const hasBegun = ({ start }: Maintenance): boolean => secondsOf(start) <= now;
  const verbFor = (window: Maintenance): string => (hasBegun(window) ? 'End now' : 'Call off');
  const columns: Column<Maintenance>[] = [
    { title: 'Reason', cell: ({ name }) => name ?? 'Maintenance' },
    { title: 'Hosts', cell: ({ providers }) => listText(providers, 1) },
    { title: 'When', cell: ({ start, end }) => zone.window(start, end) },
    {
      title: 'Starts',
      cell: (row) => (hasBegun(row) ? <Badge tone="warn">Under way</Badge> : relativeText(row.start, now)),
    },
    {
      title: 'Actions',
      kind: 'actions',
      cell: (row) => (
        <Button isSmall onClick={() => setEnding(row)}>
          {verbFor(row)}
        </Button>
      ),
    },
  ];
  const end = async ({ id }: Maintenance): Promise<void> => {
    await client.maintenance.delete(id);
    toast('The hosts are open again.');
    windows.reload();
  };
  const lead = (
    <>
      A window in which some hosts take no lease and no job. To empty a host with no date set, drain it in the{' '}
      <a href={href(['site', 'inventory'])}>inventory</a>.
    </>
  );
  return (
    <Pane
      title="Maintenance"
      lead={lead}
      action={
        <Button kind="primary" icon="plus" onClick={() => setPlanning(true)}>
          Plan maintenance
        </Button>
      }
    >
      <Loaded load={windows}>
        {(all) => {
          const rows = all.filter((row) => secondsOf(row.end) > now);
          return rows.length > 0 ? (
            <PagedTable label="Maintenance windows" columns={columns} rows={rows} keyOf={({ id }) => id} />
          ) : (
            <EmptyState icon="calendar" title="No maintenance is planned">
              Plan some, and you see who is affected before anything changes.
            </EmptyState>
          );
        }}
      </Loaded>
      {isPlanning && <PlanMaintenanceDialog onPlanned={windows.reload} onClose={() => setPlanning(false)} />}
      {ending && (
        <ConfirmDialog
          title={`Reopen ${listText(ending.providers, 2)}?`}
          verb={verbFor(ending)}
          onConfirm={() => end(ending)}
          onClose={() => setEnding(undefined)}
        >
          <p>
            Leases that this maintenance degraded are whole again. Those that it moved stay where they are.
          </p>
        </ConfirmDialog>
      )}
    </Pane>
  );
}
