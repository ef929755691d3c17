// Lists the leases and jobs that a change affects.
import type { ComponentChildren, VNode } from 'preact';
import type { Impact } from '../../../client/index.ts';
import { sortedBy } from '../../../model/values/lists.ts';
import { Badge } from '../../components/indicators.tsx';
import { Notice } from '../../components/messages.tsx';
import { type Column, PagedTable } from '../../components/table.tsx';
import { countText, listText } from '../../format/text.ts';
import { holderText } from '../../holdings/holding.ts';
import { useZone } from '../../state/preferences.ts';
import { href } from '../../state/router.ts';

type AffectedHolding = Pick<Impact['leases'][number], 'id' | 'name' | 'project' | 'user'> &
  ({ readonly start: string; readonly end: string | null } | { readonly start?: undefined });

interface AffectedTableProps<Row> {
  /** The leases and jobs. A job is recognised by having no `start`. */
  readonly rows: readonly Row[];
  /** The title of the last column, which `cell` renders. */
  readonly title: string;
  readonly cell: (row: Row) => ComponentChildren;
}

export function AffectedTable<Row extends AffectedHolding>({
  rows,
  title,
  cell,
}: AffectedTableProps<Row>): VNode {
  const zone = useZone();
  const columns: Column<Row>[] = [
    {
      title: 'Name',
      cell: ({ id, name, start }) => (
        <a href={href([start ? 'leases' : 'jobs', id])}>
          {name ?? (start ? 'Unnamed lease' : 'Unnamed job')}
        </a>
      ),
    },
    { title: 'Holder', cell: holderText },
    {
      title: 'When',
      cell: (row: AffectedHolding) =>
        row.start === undefined ? 'A job, running now' : zone.window(row.start, row.end),
    },
    { title, cell },
  ];
  return (
    <PagedTable label="Who is affected" columns={columns} rows={rows} keyOf={({ id }) => id} size={10} />
  );
}

/** For each effect: its badge, and the words that follow a count such as "2 leases". */
const EFFECTS = {
  degraded: ['bad', 'Degraded', 'will be degraded'],
  released: ['bad', 'Released', 'will be released'],
  ended: ['bad', 'Ends', 'will end for good'],
  reclaimed: ['warn', 'Reclaimed', 'will be reclaimed at once'],
  shortened: ['warn', 'Gets notice', 'must leave earlier, after notice'],
  orphaned: ['warn', 'Stays', 'will stay, though the holder can no longer make changes'],
  moved: ['info', 'Moves', 'will move'],
  restored: ['good', 'Whole again', 'will be whole again'],
  stays: ['neutral', 'Stays', 'will stay'],
} as const;

type Effect = keyof typeof EFFECTS;
type AffectedRow = AffectedHolding & {
  readonly effect: Effect;
  readonly from?: string[];
  readonly to?: string[];
};

/** The reply of `client.preview` is one of these. */
export interface Effects {
  readonly leases: readonly AffectedRow[];
  readonly jobs: readonly AffectedRow[];
}

/** Returns who is affected and how. Where a lease moves to is left out, since its holder did not choose that. */
export function effectsOf({ leases, jobs }: Effects): string[] {
  return [...leases, ...jobs].map(({ id, effect }) => `${id} ${effect}`);
}

function EffectCell({ effect, from = [], to = [] }: AffectedRow): VNode {
  const [tone, label] = EFFECTS[effect];
  return (
    <span class="row">
      <Badge tone={tone}>{label}</Badge>
      {to.length > 0 && (
        <span class="muted small">
          {from.length > 0 && `${listText(from, 2)} `}→ {listText(to, 2)}
        </span>
      )}
    </span>
  );
}

/** Sums up who is affected, and lists them with the worst effects first. */
export function Affected({ leases, jobs }: Effects): VNode {
  const order = Object.keys(EFFECTS) as Effect[];
  const sentences = order.flatMap((effect) =>
    Object.entries({ lease: leases, job: jobs }).flatMap(([noun, all]) => {
      const count = all.filter((row) => row.effect === effect).length;
      return count > 0 ? `${countText(count, noun)} ${EFFECTS[effect][2]}.` : [];
    }),
  );
  const rows = sortedBy([...leases, ...jobs], ({ effect }) => [order.indexOf(effect)]);
  const isHarmful = rows.some(({ effect }) => ['bad', 'warn'].includes(EFFECTS[effect][0]));
  return (
    <>
      <Notice tone={isHarmful ? 'warn' : 'info'} isAlert>
        <p>{sentences.join(' ') || 'Nobody is affected.'}</p>
      </Notice>
      {rows.length > 0 && <AffectedTable rows={rows} title="Effect" cell={EffectCell} />}
    </>
  );
}
