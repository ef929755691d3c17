// The Maintenance tab: the list of windows, and the dialog that plans one.

import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import {
  collect,
  type Maintenance,
  type MaintenanceRequest,
  type MatchOptions,
  type Preview,
} from '../../client/index.ts';
import { BOUNDS } from '../../model/bounds.ts';
import { writeSelector } from '../../model/values/selectors.ts';
import { Button } from '../components/button.tsx';
import { DateTimeField, TextField } from '../components/field.tsx';
import { Badge } from '../components/indicators.tsx';
import { toast } from '../components/messages.tsx';
import { EmptyState, Loaded } from '../components/placeholders.tsx';
import { Pane } from '../components/section.tsx';
import { type Column, PagedTable } from '../components/table.tsx';
import { Mistake } from '../format/causes.ts';
import { countText, listText } from '../format/text.ts';
import { DAY, HOUR, instantOf, relativeText, secondsOf } from '../format/time.ts';
import type { Zone } from '../format/zone.ts';
import { client } from '../state/client.ts';
import { now, useNow } from '../state/clock.ts';
import { MAINTENANCE } from '../state/edit.ts';
import { type Load, useLoad, usePoll } from '../state/load.ts';
import { useZone } from '../state/preferences.ts';
import { href } from '../state/router.ts';
import { Affected, effectsOf } from './components/affected.tsx';
import { type HostChoice, HostsField } from './components/fields.tsx';
import { parseHostNames, requireFound, useForm } from './components/form-values.ts';
import { ConfirmAffectedDialog, PreviewDialog } from './components/preview-dialog.tsx';

/** Loads the maintenance windows that have not ended, earliest first. */
export function useMaintenanceWindows(): Load<Maintenance[]> {
  const windows = useLoad((signal) => collect(client.maintenance.all({}, { signal })), [], ['provider.*']);
  usePoll(windows.reload);
  return windows;
}

interface Values extends Readonly<Record<'reason' | 'start' | 'end', string>> {
  readonly hosts: HostChoice;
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
  const preview = await client.preview({ operation: 'createMaintenance', body: requestOf(values, zone) });
  requireFound(parseHostNames(values.hosts.names), preview.providers);
  return preview;
}

function Outcome(preview: Preview): VNode {
  const { providers } = preview;
  return (
    <>
      <p>
        It closes {countText(providers.length, 'host')}: {listText(providers, 5)}.
      </p>
      <Affected {...preview} />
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
    onClose();
  };
  return (
    <PreviewDialog
      title="Plan maintenance"
      verbs={['See who is affected', 'Plan it']}
      values={values}
      loadPreview={() => previewOf(values, zone)}
      comparedPart={(preview) => [preview.providers, effectsOf(preview)]}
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

/** Returns the window's hosts that another window closes for some of its remaining time. */
function stillClosed(window: Maintenance, all: readonly Maintenance[]): string[] {
  const from = Math.max(secondsOf(window.start), now());
  const overlapping = all.filter(
    ({ id, start, end }) => id !== window.id && start < window.end && secondsOf(end) > from,
  );
  const closed = new Set(overlapping.flatMap(({ providers }) => providers));
  return window.providers.filter((name) => closed.has(name));
}

interface CallOffProps {
  readonly window: Maintenance;
  readonly all: readonly Maintenance[];
  readonly verb: string;
  readonly onClose: () => void;
}

function CallOffDialog({ window, all, verb, onClose }: CallOffProps): VNode {
  const { id, name, providers } = window;
  const closed = stillClosed(window, all);
  const caveat =
    closed.length > 0 && `Another window still closes ${listText(closed, 3)} for some of that time.`;
  async function end(match: MatchOptions): Promise<void> {
    await client.maintenance.delete(id, match);
    toast(`The window is removed. ${caveat || 'Its hosts are open again.'}`);
  }
  return (
    <ConfirmAffectedDialog
      title={`Remove ${name ?? 'the maintenance'} from ${listText(providers, 2)}?`}
      verb={verb}
      kind={MAINTENANCE}
      record={window}
      loadPreview={() => client.preview({ operation: 'deleteMaintenance', id })}
      onConfirm={end}
      onClose={onClose}
    >
      <p>Leases that it moved stay where they are. {caveat}</p>
    </ConfirmAffectedDialog>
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
  const stopEnding = (): void => {
    setEnding(undefined);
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
        <CallOffDialog window={ending} all={windows.data ?? []} verb={verbFor(ending)} onClose={stopEnding} />
      )}
    </Pane>
  );
}
