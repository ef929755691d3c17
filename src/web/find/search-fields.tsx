// The fields of the search form.
import type { VNode } from 'preact';
import type { Label, Labels } from '../../client/index.ts';
import { isByteClass } from '../../model/values/amounts.ts';
import { type Requirement, writeSelector } from '../../model/values/selectors.ts';
import {
  DateTimeField,
  type Option,
  SegmentedControl,
  SelectField,
  TextField,
} from '../components/field.tsx';
import { LabelFilter } from '../components/label-filter.tsx';
import { classTitle } from '../format/amounts.ts';
import { joinSelectors, modelLabel, tryParseSelector, valueText } from '../format/selector.ts';
import { countText } from '../format/text.ts';
import { DAY } from '../format/time.ts';
import { client } from '../state/client.ts';
import { now } from '../state/clock.ts';
import { useLoad } from '../state/load.ts';
import { useZone } from '../state/preferences.ts';
import {
  bookableKinds,
  type FormErrors,
  otherClasses,
  type SearchForm,
  type SearchKind,
} from './search-form.ts';

const UNITS: readonly Option<SearchForm['unit']>[] = [
  { value: 'h', label: 'Hours' },
  { value: 'd', label: 'Days' },
];

const STARTS: readonly Option[] = [
  { value: 'earliest', label: 'As soon as possible' },
  { value: 'set', label: 'At a set time' },
];

export interface SearchFieldsProps {
  readonly site: Labels;
  readonly form: SearchForm & { readonly kind: SearchKind };
  readonly errors: FormErrors;
  readonly onChange: (changes: Partial<SearchForm>) => void;
}

function kindOptions(site: Labels): Option<SearchKind>[] {
  const [only, another] = otherClasses(site);
  const labels = {
    gpu: 'GPUs',
    hosts: 'Hosts',
    cpu: 'CPUs',
    other: only && !another ? classTitle(only) : 'Other',
  };
  return bookableKinds(site).map((value) => ({ value, label: labels[value] }));
}

type NumberName = 'count' | 'cpu' | 'memory' | 'amount' | 'length';

function NumberField({
  name,
  label,
  form,
  errors,
  onChange,
}: SearchFieldsProps & { name: NumberName; label: string }): VNode {
  const isWhole = name === 'count';
  return (
    <TextField
      type="number"
      label={label}
      min={isWhole ? 1 : 0}
      step={isWhole ? 1 : 'any'}
      value={form[name]}
      error={errors[name]}
      onChange={(value) => onChange({ [name]: value })}
    />
  );
}

function AmountFields(props: SearchFieldsProps): VNode {
  const { site, form, onChange } = props;
  const others = otherClasses(site).map((value) => ({ value, label: classTitle(value) }));
  switch (form.kind) {
    case 'gpu':
      return <NumberField {...props} name="count" label="How many GPUs" />;
    case 'hosts':
      return <NumberField {...props} name="count" label="How many whole hosts" />;
    case 'cpu':
      return (
        <div class="find-fields">
          <NumberField {...props} name="cpu" label="CPUs" />
          <NumberField {...props} name="memory" label="Memory, GiB" />
          <NumberField {...props} name="count" label="Copies" />
        </div>
      );
    case 'other':
      return (
        <div class="find-fields">
          {others.length > 1 && (
            <SelectField
              label="Resource"
              value={form.className}
              options={others}
              onChange={(className) => onChange({ className })}
            />
          )}
          <NumberField
            {...props}
            name="amount"
            label={isByteClass(form.className) ? 'How much, in GiB' : 'How many'}
          />
        </div>
      );
  }
}

export function SearchFields(props: SearchFieldsProps): VNode {
  const { site, form, errors, onChange } = props;
  const zone = useZone();
  const kinds = kindOptions(site);
  const tomorrowMorning = (): string => `${zone.toInput(now() + DAY).slice(0, 10)}T09:00`;
  const toFirstOffer = (event: KeyboardEvent): void => {
    if (event.key === 'Enter' && event.target instanceof HTMLInputElement && event.target.type === 'number')
      document.querySelector<HTMLElement>('.offer button')?.focus();
  };
  return (
    <form
      class="card stack"
      aria-label="What you need"
      noValidate
      onSubmit={(event) => event.preventDefault()}
      onKeyUp={toFirstOffer}
    >
      {kinds.length > 1 && (
        <SegmentedControl
          label="I need"
          value={form.kind}
          options={kinds}
          onChange={(kind) => onChange({ kind, where: '' })}
        />
      )}
      <AmountFields {...props} />
      <Filters {...props} />
      <div class="find-fields">
        <NumberField {...props} name="length" label="For how long" />
        <div class="find-unit">
          <SegmentedControl
            label="Unit"
            isLabelHidden
            value={form.unit}
            options={UNITS}
            onChange={(unit) => onChange({ unit })}
          />
        </div>
      </div>
      <SegmentedControl
        label="Starting"
        value={form.start === null ? 'earliest' : 'set'}
        options={STARTS}
        onChange={(how) => onChange({ start: how === 'set' ? tomorrowMorning() : null })}
      />
      {form.start !== null && (
        <DateTimeField
          label="Start"
          hint={`In the zone ${zone.name}`}
          value={form.start}
          error={errors.start}
          onChange={(start) => onChange({ start })}
        />
      )}
    </form>
  );
}

/** Models are shown side by side up to this total length of their names, and in a drop-down above it. */
const MAX_CHARACTERS_SIDE_BY_SIDE = 20;

/** Each option's value is a selector, so that no model's name can be confused with "Any". */
function ModelField(props: { label: Label; chosen: string; onChange: (where: string) => void }): VNode {
  const { label, chosen, onChange } = props;
  const isShort = label.values.map(({ value }) => value).join(' ').length <= MAX_CHARACTERS_SIDE_BY_SIDE;
  const models = label.values.map(({ value, hosts }) => ({
    value: selectorFor(label, value),
    label: isShort ? valueText(value) : `${valueText(value)} (${countText(hosts, 'host')})`,
  }));
  const Control = isShort ? SegmentedControl<string> : SelectField<string>;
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

/** Splits a selector into its requirement for a single model, if it has one, and the rest. */
function splitModelFromSelector(where: string, model: Label | undefined): [chosen: string, rest: string] {
  const selector = tryParseSelector(where) ?? [];
  const isModel = (each: Requirement): boolean =>
    model?.values.some(({ value }) => selectorFor(model, value) === writeSelector([each])) ?? false;
  const chosen = selector.find(isModel);
  return chosen
    ? [writeSelector([chosen]), writeSelector(selector.filter((each) => each !== chosen))]
    : ['', where];
}

/** Filters by the labels of the providers that have the requested class. The GPU model gets its own field. */
function Filters({ site, form, errors, onChange }: SearchFieldsProps): VNode {
  const requiredClass = form.kind === 'hosts' ? undefined : form.className;
  const { data: matching } = useLoad(
    async (signal) => (requiredClass ? client.labels({ where: requiredClass }, { signal }) : site),
    [requiredClass, site],
  );
  const model = matching && form.kind === 'gpu' ? modelLabel(matching) : undefined;
  const [chosen, rest] = splitModelFromSelector(form.where, model);
  const labels = matching?.labels.filter((label) => label !== model) ?? [];
  return (
    <>
      {model && (
        <ModelField
          label={model}
          chosen={chosen}
          onChange={(next) => onChange({ where: joinSelectors(next, rest) ?? '' })}
        />
      )}
      {(labels.length > 0 || rest !== '') && (
        <div class="find-filters">
          <p class="field-label">Only with</p>
          <LabelFilter
            labels={labels}
            where={rest}
            onChange={(next) => onChange({ where: joinSelectors(chosen, next) ?? '' })}
          />
          {errors.where && <p class="field-error">{errors.where}</p>}
        </div>
      )}
    </>
  );
}
