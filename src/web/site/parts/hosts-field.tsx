import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { TextField } from '../../parts/field.tsx';
import { LabelFilter } from '../../parts/label-filter.tsx';
import { client } from '../../state/client.ts';
import { useLoad } from '../../state/load.ts';

/** The hosts that have one of the names, if any is typed, and match the selector. */
export interface HostChoice {
  readonly names: string;
  readonly where: string;
}

export function HostsField({
  value,
  onChange,
}: {
  value: HostChoice;
  onChange: (value: HostChoice) => void;
}): VNode {
  const [isAboutOne] = useState(value.names !== '');
  const { data } = useLoad((signal) => client.labels({}, { signal }), []);
  return (
    <div class="stack tight">
      <TextField
        label="Hosts"
        placeholder={value.where ? 'All that match the filters' : 'All of them'}
        hint="Names or ranges, such as login, gpu[01-08]."
        value={value.names}
        onChange={(names) => onChange({ ...value, names })}
      />
      {!isAboutOne && (
        <LabelFilter
          labels={data?.labels ?? []}
          where={value.where}
          onChange={(where) => onChange({ ...value, where })}
        />
      )}
    </div>
  );
}
