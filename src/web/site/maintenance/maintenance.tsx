import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Maintenance } from '../../../client/index.ts';
import { relativeText, secondsOf } from '../../format/time.ts';
import { listed } from '../../format/words.ts';
import { Badge } from '../../parts/badge.tsx';
import { Button } from '../../parts/button.tsx';
import { Confirm } from '../../parts/confirm.tsx';
import { PagedTable } from '../../parts/pages.tsx';
import { Pane } from '../../parts/section.tsx';
import { Empty, Loaded } from '../../parts/states.tsx';
import type { Column } from '../../parts/table.tsx';
import { toast } from '../../parts/toast.tsx';
import { client } from '../../state/client.ts';
import { useNow } from '../../state/now.ts';
import { href } from '../../state/router.ts';
import { useZone } from '../../state/zone.ts';
import { PlanMaintenance } from './plan.tsx';
import { useWindows } from './windows.ts';

export function MaintenanceList(): VNode {
  const zone = useZone();
  const now = useNow();
  const windows = useWindows();
  const [isPlanning, setPlanning] = useState(false);
  const [ending, setEnding] = useState<Maintenance>();
  const hasBegun = ({ start }: Maintenance): boolean => secondsOf(start) <= now;
  const verbFor = (window: Maintenance): string => (hasBegun(window) ? 'End now' : 'Call off');
  const columns: Column<Maintenance>[] = [
    { title: 'Reason', cell: ({ name }) => name ?? 'Maintenance' },
    { title: 'Hosts', cell: ({ providers }) => listed(providers, 1) },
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
            <Empty icon="calendar" title="No maintenance is planned">
              Plan some, and you see who is affected before anything changes.
            </Empty>
          );
        }}
      </Loaded>
      {isPlanning && <PlanMaintenance onPlanned={windows.reload} onClose={() => setPlanning(false)} />}
      {ending && (
        <Confirm
          title={`Reopen ${listed(ending.providers, 2)}?`}
          verb={verbFor(ending)}
          onConfirm={() => end(ending)}
          onClose={() => setEnding(undefined)}
        >
          <p>
            Leases that this maintenance degraded are whole again. Those that it moved stay where they are.
          </p>
        </Confirm>
      )}
    </Pane>
  );
}
