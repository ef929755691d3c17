import type { VNode } from 'preact';
import type { Label } from '../../client/index.ts';
import type { Requirement } from '../../model/values/selectors.ts';
import { selectorIn, valueText, writeSelector } from '../format/selector.ts';
import { counted } from '../format/words.ts';
import { Choice, SelectField } from '../parts/field.tsx';
import { LabelFilter } from '../parts/label-filter.tsx';
import { client } from '../state/client.ts';
import { useLoad } from '../state/load.ts';
import type { FormProps } from './form.tsx';
import { allOf, modelLabel } from './stock.ts';

/** Longer lists, or longer names, go in a menu. */
const MOST_CHARACTERS_SIDE_BY_SIDE = 20;

/** An option's value is its selector, so that no model's name can be taken for "any". */
function ModelField({
  label,
  chosen,
  onChange,
}: {
  label: Label;
  chosen: string;
  onChange: (where: string) => void;
}): VNode {
  const isShort = label.values.map(({ value }) => value).join(' ').length <= MOST_CHARACTERS_SIDE_BY_SIDE;
  const models = label.values.map(({ value, hosts }) => ({
    value: selectorFor(label, value),
    label: isShort ? valueText(value) : `${valueText(value)} (${counted(hosts, 'host')})`,
  }));
  const Control = isShort ? Choice<string> : SelectField<string>;
  return (
    <Control
      label="Model"
      value={chosen}
      options={[{ value: '', label: 'Any' }, ...models]}
      onChange={onChange}
    />
  );
}

function selectorFor({ key }: Label, value: string): string {
  return writeSelector([{ key, operator: 'in', values: [value] }]);
}

/** Parts a selector into the one model that it names, if it does, and the rest. */
function parted(where: string, model: Label | undefined): [chosen: string, rest: string] {
  const selector = selectorIn(where) ?? [];
  const isModel = (each: Requirement): boolean =>
    model?.values.some(({ value }) => selectorFor(model, value) === writeSelector([each])) ?? false;
  const chosen = selector.find(isModel);
  return chosen
    ? [writeSelector([chosen]), writeSelector(selector.filter((each) => each !== chosen))]
    : ['', where];
}

/** The labels of the providers that have what is wanted. A GPU's model gets a field of its own. */
export function Filters({ site, wish, faults, onChange }: FormProps): VNode {
  const having = wish.kind === 'hosts' ? undefined : wish.className;
  const { data: stock } = useLoad(
    async (signal) => (having ? client.labels({ where: having }, { signal }) : site),
    [having, site],
  );
  const model = stock && wish.kind === 'gpu' ? modelLabel(stock) : undefined;
  const [chosen, rest] = parted(wish.where, model);
  const labels = stock?.labels.filter((label) => label !== model) ?? [];
  return (
    <>
      {model && (
        <ModelField
          label={model}
          chosen={chosen}
          onChange={(next) => onChange({ where: allOf(next, rest) ?? '' })}
        />
      )}
      {(labels.length > 0 || rest !== '') && (
        <div class="find-filters">
          <p class="field-label">Only with</p>
          <LabelFilter
            labels={labels}
            where={rest}
            onChange={(next) => onChange({ where: allOf(chosen, next) ?? '' })}
          />
          {faults.where && <p class="field-error">{faults.where}</p>}
        </div>
      )}
    </>
  );
}
