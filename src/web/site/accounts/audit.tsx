// Who changed what, latest first.
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { AuditEntry } from '../../../client/index.ts';
import { COLLECTIONS, changePhrases, nameIn } from '../../../model/audit.ts';
import { Button } from '../../components/button.tsx';
import { Dialog } from '../../components/dialog.tsx';
import { DateTimeField, SelectField, TextField } from '../../components/field.tsx';
import { EmptyState, Loaded } from '../../components/placeholders.tsx';
import { Facts, Pane } from '../../components/section.tsx';
import { type Column, Pager, Table } from '../../components/table.tsx';
import { capitalised } from '../../format/text.ts';
import { instantOf } from '../../format/time.ts';
import { client } from '../../state/client.ts';
import { useLoad, usePoll } from '../../state/load.ts';
import { useZone } from '../../state/preferences.ts';
import { setQuery, useRoute } from '../../state/router.ts';

const PAGE_ROWS = 25;
const WIDEST_CHANGE = 120;
const KINDS = [
  { value: '', label: 'All' },
  ...COLLECTIONS.map((value) => ({ value, label: capitalised(value) })),
];

function changeText(entry: AuditEntry): string {
  const text = changePhrases(entry).join('; ');
  return text.length > WIDEST_CHANGE ? `${text.slice(0, WIDEST_CHANGE)}…` : text;
}

function EntryDialog({ entry, onClose }: { entry: AuditEntry; onClose: () => void }): VNode {
  const { kind, key, actor, time, reason, before, after } = entry;
  const lines = before && after ? changePhrases(entry).join('\n') : JSON.stringify(after ?? before, null, 2);
  return (
    <Dialog
      title={`${capitalised(kind)}: ${nameIn(entry) ?? key}`}
      onClose={onClose}
      actions={<Button onClick={onClose}>Done</Button>}
      isWide
    >
      <Facts
        facts={[
          ['Name or id', key],
          ['By', actor],
          ['When', useZone().dayAndTime(time)],
          ['Why', reason],
        ]}
      />
      <h3>{before ? (after ? 'What changed' : 'Removed') : 'Created'}</h3>
      <pre class="audit-change">{lines}</pre>
    </Dialog>
  );
}

type Filter = Parameters<typeof client.audit.list>[0];

function Entries({ filter }: { filter: Filter }): VNode {
  const zone = useZone();
  const [cursors, setCursors] = useState<readonly string[]>([]);
  const [shown, setShown] = useState<AuditEntry>();
  const cursor = cursors.at(-1);
  const load = useLoad(
    (signal) => client.audit.list({ ...filter, order: 'newest', limit: PAGE_ROWS, cursor }, { signal }),
    [cursor],
  );
  usePoll(load.reload);
  const columns: Column<AuditEntry>[] = [
    { title: 'When', cell: ({ time }) => zone.dayAndTime(time) },
    { title: 'Who', cell: ({ actor }) => actor },
    { title: 'What', cell: (entry) => `${entry.kind}: ${nameIn(entry) ?? entry.key}` },
    { title: 'Change', cell: changeText },
    { title: 'Why', cell: ({ reason }) => reason },
    {
      title: 'Actions',
      kind: 'actions',
      cell: (entry) => (
        <Button isSmall onClick={() => setShown(entry)}>
          Details
        </Button>
      ),
    },
  ];
  return (
    <Loaded load={load}>
      {({ items, next }) =>
        items.length === 0 ? (
          <EmptyState icon="search" title="No change matches">
            Names and ids must be given in full.
          </EmptyState>
        ) : (
          <div class="stack tight">
            <Table
              label="Audit"
              columns={columns}
              rows={items}
              keyOf={(entry) => String(items.indexOf(entry))}
            />
            <Pager
              before={cursors.length * PAGE_ROWS}
              shown={items.length}
              onPrevious={() => setCursors(cursors.slice(0, -1))}
              onNext={next === null ? undefined : () => next !== cursor && setCursors([...cursors, next])}
            />
            {shown && <EntryDialog entry={shown} onClose={() => setShown(undefined)} />}
          </div>
        )
      }
    </Loaded>
  );
}

export function Audit(): VNode {
  const zone = useZone();
  const { query } = useRoute();
  const bind = (name: string): { value: string; onChange: (value: string) => void } => ({
    value: query.get(name) ?? '',
    onChange: (value) => setQuery({ [name]: value }),
  });
  const instant = (name: string): string | undefined => {
    const seconds = zone.fromInput(query.get(name) ?? '');
    return seconds === undefined ? undefined : instantOf(seconds);
  };
  const filter = {
    kind: COLLECTIONS.find((name) => name === query.get('kind')),
    key: query.get('key')?.trim() || undefined,
    actor: query.get('actor')?.trim() || undefined,
    from: instant('from'),
    to: instant('to'),
  };
  return (
    <Pane title="Audit" lead="What people, programs and drivers changed, latest first.">
      <div class="site-filters">
        <TextField label="Who" {...bind('actor')} />
        <SelectField label="Kind" options={KINDS} {...bind('kind')} />
        <TextField label="Name or id" {...bind('key')} />
        <DateTimeField label="From" {...bind('from')} />
        <DateTimeField label="To" {...bind('to')} />
      </div>
      <Entries key={JSON.stringify(filter)} filter={filter} />
    </Pane>
  );
}
