// A month's statement: what each person leased and borrowed, by model and by a label, and what it cost.
import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import type { Usage, UsageItem } from '../../../client/index.ts';
import { GPU } from '../../../model/provider.ts';
import { moneyText, summed } from '../../../model/statement.ts';
import { USAGE_KEYS, USAGE_MEASURES, type UsageKey } from '../../../model/usage.ts';
import { sumBy } from '../../../model/values/lists.ts';
import { Button } from '../../components/button.tsx';
import { SelectField, TextField } from '../../components/field.tsx';
import { EmptyState, Loaded } from '../../components/placeholders.tsx';
import { Pane } from '../../components/section.tsx';
import { type Column, PagedTable } from '../../components/table.tsx';
import { hoursText } from '../../format/limits.ts';
import { modelLabel } from '../../format/selector.ts';
import { capitalised } from '../../format/text.ts';
import { instantOf } from '../../format/time.ts';
import { client } from '../../state/client.ts';
import { now } from '../../state/clock.ts';
import { useLoad, usePoll, useSiteLabels } from '../../state/load.ts';
import { useZone } from '../../state/preferences.ts';
import { setQuery, useRoute } from '../../state/router.ts';
import { downloadCsv } from '../usage/by-project.tsx';
import { recentMonths } from '../usage/chart-data.ts';

/** The keys of the labels that split the statement. */
interface Splits {
  readonly providerLabel: string | undefined;
  readonly label: string | undefined;
}

const GROUPINGS = [
  { value: '', label: 'Every line', keys: [...USAGE_KEYS, 'providerLabel', 'label'] },
  { value: 'user', label: 'Person', keys: ['user'] },
  { value: 'project', label: 'Project', keys: ['project'] },
  { value: 'providerLabel', label: 'Host label', keys: ['providerLabel', 'class'] },
  { value: 'label', label: 'Lease or job label', keys: ['label'] },
] as const;

function keyColumns(splits: Splits): Record<UsageKey, Column<UsageItem> | undefined> {
  const labelColumn = (split: keyof Splits, title: string): Column<UsageItem> | undefined =>
    splits[split] === undefined ? undefined : { title, cell: (item) => String(item[split] ?? 'None') };
  return {
    project: { title: 'Project', cell: ({ project }) => project },
    user: { title: 'Person', cell: ({ user }) => user ?? 'Programs' },
    // The cells of hours name their class.
    class: undefined,
    providerLabel: labelColumn('providerLabel', `Host’s ${splits.providerLabel}`),
    label: labelColumn('label', capitalised(splits.label ?? '')),
  };
}

interface LinesProps {
  readonly usage: Usage;
  readonly splits: Splits;
  readonly keys: readonly UsageKey[];
}

function Lines({ usage: { items, currency }, splits, keys }: LinesProps): VNode {
  // A lease has many classes, and the lines of those that are free would hide the few that cost something.
  const priced = new Set(items.filter(({ cost }) => cost > 0).map((item) => item.class));
  if (priced.size === 0) priced.add(items.some((item) => item.class === GPU) ? GPU : (items[0]?.class ?? ''));
  const rows = summed(
    items.filter((item) => priced.has(item.class)),
    keys,
  );
  if (rows.length === 0)
    return (
      <EmptyState icon="clock" title="Nothing was leased or borrowed">
        Choose another month.
      </EmptyState>
    );
  const hours = (measure: 'leased' | 'borrowed'): Column<UsageItem> => ({
    title: capitalised(measure),
    kind: 'number',
    cell: (item) => hoursText(item.class, item[measure]),
  });
  const columns: Column<UsageItem>[] = [
    ...keys.flatMap((key) => keyColumns(splits)[key] ?? []),
    ...(keys.includes('class') || priced.size === 1 ? [hours('leased'), hours('borrowed')] : []),
    { title: 'Cost', kind: 'number', cell: ({ cost }) => moneyText(cost, currency) },
  ];
  return (
    <>
      <p role="status">
        In all:{' '}
        <strong>
          {moneyText(
            sumBy(items, ({ cost }) => cost),
            currency,
          )}
        </strong>
        {currency === null && '. The site has no rates.'}
      </p>
      <PagedTable
        label="Statement"
        columns={columns}
        rows={rows}
        keyOf={(row) => JSON.stringify(keys.map((key) => row[key]))}
      />
    </>
  );
}

function LabelField({ value }: { value: string }): VNode {
  const [typed, setTyped] = useState(value);
  // The statement is an expensive query, so it is not asked for at each keystroke.
  const apply = (event: Event): void => {
    event.preventDefault();
    setQuery({ label: typed.trim() });
  };
  return (
    <form class="field" onSubmit={apply} onFocusOut={apply}>
      <TextField label="Lease or job label" placeholder="such as grant" value={typed} onChange={setTyped} />
    </form>
  );
}

export function Statement(): VNode {
  const zone = useZone();
  const { query } = useRoute();
  const months = useMemo(() => recentMonths(zone, now()), [zone]);
  const month = months.find(({ value }) => value === query.get('month')) ?? months[0];
  const known = useSiteLabels().data;
  const providerLabel = query.get('hosts') ?? (known && modelLabel(known)?.key);
  const splits = { providerLabel, label: query.get('label') ?? undefined };
  const groupings = GROUPINGS.filter(
    ({ value }) => (value !== 'label' && value !== 'providerLabel') || splits[value],
  );
  const grouping = groupings.find(({ value }) => value === query.get('by')) ?? GROUPINGS[0];
  const usage = useLoad(
    (signal) =>
      client.usage(
        { from: month && instantOf(month.start), to: month && instantOf(month.end), ...splits },
        { signal },
      ),
    [month, splits.providerLabel, splits.label],
  );
  usePoll(usage.reload, 60);
  const items = usage.isLoading ? undefined : usage.data?.items;
  const download = (): void => {
    const asked = (['providerLabel', 'label'] as const).filter((split) => splits[split]);
    downloadCsv(
      `statement-${month?.value}.csv`,
      [...USAGE_KEYS, ...USAGE_MEASURES, 'cost', ...asked],
      items ?? [],
    );
  };
  const hostKeys = new Set([...(known?.labels ?? []).map(({ key }) => key), 'name']);
  return (
    <Pane
      title={`Statement for ${month?.label}`}
      lead={`${month === months[0] ? 'It includes what is booked for the rest of the month. ' : ''}The CSV has every line, with the resources that are free.`}
      action={items?.length ? <Button onClick={download}>Download CSV</Button> : undefined}
    >
      <div class="site-filters">
        <SelectField
          label="Month"
          options={months}
          value={month?.value ?? ''}
          onChange={(value) => setQuery({ month: value })}
        />
        <SelectField
          label="Host label"
          options={[...(providerLabel ? [] : ['']), ...hostKeys].map((key) => ({
            value: key,
            label: key || 'None',
          }))}
          value={providerLabel ?? ''}
          onChange={(hosts) => setQuery({ hosts })}
        />
        <LabelField value={splits.label ?? ''} />
        <SelectField
          label="Sum by"
          options={groupings}
          value={grouping.value}
          onChange={(by) => setQuery({ by })}
        />
      </div>
      <Loaded load={usage}>{(data) => <Lines usage={data} splits={splits} keys={grouping.keys} />}</Loaded>
    </Pane>
  );
}
