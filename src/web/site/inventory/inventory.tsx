import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Labels } from '../../../client/index.ts';
import { PROVIDER_STATUSES } from '../../../model/provider.ts';
import { capitalised } from '../../format/words.ts';
import type { ViewProps } from '../../frame/view.ts';
import { Button, LinkButton } from '../../parts/button.tsx';
import { SelectField, TextField } from '../../parts/field.tsx';
import { LabelFilter } from '../../parts/label-filter.tsx';
import { NoHosts } from '../../parts/no-hosts.tsx';
import { Pane } from '../../parts/section.tsx';
import { Loaded } from '../../parts/states.tsx';
import { client } from '../../state/client.ts';
import { useLoad } from '../../state/load.ts';
import { href, setQuery, useRoute } from '../../state/router.ts';
import { ProviderDetails } from './details.tsx';
import { ProviderForm } from './form.tsx';
import { ProviderList } from './list.tsx';
import { inventoryText } from './summary.ts';

const STATUSES = [
  { value: '', label: 'Any' },
  ...PROVIDER_STATUSES.map((value) => ({ value, label: capitalised(value) })),
];

function summaryOf({ hosts, pools, classes }: Labels): string {
  const resources = Object.fromEntries(classes.map(({ name, total }) => [name, total]));
  return inventoryText({ hosts, pools, resources });
}

function Providers(): VNode {
  const { query } = useRoute();
  const [isAdding, setAdding] = useState(false);
  const [where, search] = [query.get('where') ?? '', query.get('search') ?? ''];
  const status = PROVIDER_STATUSES.find((each) => each === query.get('status'));
  const labels = useLoad((signal) => client.labels({}, { signal }), [], ['provider.*']);
  const actions = (
    <>
      <Button icon="plus" onClick={() => setAdding(true)}>
        Add a host
      </Button>
      <LinkButton href={href(['site', 'import'])}>Import</LinkButton>
    </>
  );
  return (
    <Pane title="Hosts and pools" lead={labels.data && summaryOf(labels.data)} action={actions}>
      <Loaded load={labels}>
        {({ hosts, pools, labels: known }) =>
          hosts + pools === 0 ? (
            <NoHosts />
          ) : (
            <>
              <div class="site-filters">
                <TextField
                  label="Name"
                  type="search"
                  placeholder="Any part of it"
                  value={search}
                  onChange={(text) => setQuery({ search: text })}
                />
                <SelectField
                  label="Status"
                  options={STATUSES}
                  value={status ?? ''}
                  onChange={(name) => setQuery({ status: name })}
                />
                <LabelFilter
                  labels={known}
                  where={where}
                  onChange={(selector) => setQuery({ where: selector })}
                />
              </div>
              <ProviderList
                query={{ where, search: search.trim(), status }}
                total={where || search || status ? undefined : hosts + pools}
              />
            </>
          )
        }
      </Loaded>
      {isAdding && <ProviderForm onClose={() => setAdding(false)} />}
    </Pane>
  );
}

export function Inventory({ rest: [name] }: ViewProps): VNode {
  return name === undefined ? <Providers /> : <ProviderDetails key={name} name={name} />;
}
