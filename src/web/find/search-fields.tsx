// The fields of the search form.
import type { VNode } from 'preact';
import type { Label, Labels } from '../../client/index.ts';
import { isByteClass } from '../../model/values/amounts.ts';
import { isSame } from '../../model/values/patch.ts';
import { type Requirement, writeSelector } from '../../model/values/selectors.ts';
import {
  Checkbox,
  DateTimeField,
  type Option,
  SegmentedControl,
  SelectField,
  TextField,
} from '../components/field.tsx';
import { LabelFilter } from '../components/label-filter.tsx';
import { classTitle, findClass } from '../format/amounts.ts';
import { joinSelectors, modelLabel, tryParseSelector, valueText } from '../format/selector.ts';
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

/** Up to this many models each get a checkbox. More go into a menu. */
const MAX_MODEL_BOXES = 4;

const WITHOUT_GPUS: Requirement = { key: 'gpu', operator: 'absent' };

/** Splits a selector into its first requirement that passes a test, and the rest. */
function splitSelector(where: string, test: (each: Requirement) => boolean): [chosen: string, rest: string] {
  const selector = tryParseSelector(where) ?? [];
  const chosen = selector.find(test);
  return chosen
    ? [writeSelector([chosen]), writeSelector(selector.filter((each) => each !== chosen))]
    : ['', where];
}

/** `chosen` is a selector of the models that will do. With none chosen, any will. */
function ModelField(props: { label: Label; chosen: string; onChange: (where: string) => void }): VNode {
  const { label, chosen, onChange } = props;
  const [requirement] = tryParseSelector(chosen) ?? [];
  const ticked = requirement && 'values' in requirement ? requirement.values : [];
  const models = [...new Set([...label.values.map(({ value }) => value), ...ticked])];
  const tick = (model: string, isOn: boolean): void => {
    const values = isOn ? [...ticked, model] : ticked.filter((each) => each !== model);
    onChange(values.length > 0 ? writeSelector([{ key: label.key, operator: 'in', values }]) : '');
  };
  return (
    <fieldset>
      <legend class="field-label">{ticked.length > 0 ? 'Model' : 'Model: any'}</legend>
      {models.length > MAX_MODEL_BOXES ? (
        <LabelFilter labels={[label]} where={chosen} onChange={onChange} />
      ) : (
        <div class="row find-models">
          {models.map((model) => (
            <Checkbox
              key={model}
              label={valueText(model)}
              value={ticked.includes(model)}
              onChange={(isOn) => tick(model, isOn)}
            />
          ))}
        </div>
      )}
    </fieldset>
  );
}

/**
 * Filters by the labels of the providers that have the requested class. A search for GPUs has a field for their
 * model, and a search for hosts or CPUs can leave out the hosts that have GPUs.
 */
function Filters({ site, form, errors, onChange }: SearchFieldsProps): VNode {
  const requiredClass = form.kind === 'hosts' ? undefined : form.className;
  const { data: matching } = useLoad(
    async (signal) => (requiredClass ? client.labels({ where: requiredClass }, { signal }) : site),
    [requiredClass, site],
  );
  const model = matching && form.kind === 'gpu' ? modelLabel(matching) : undefined;
  const gpuHosts = findClass(site, 'gpu')?.hosts ?? 0;
  const canAvoidGpus =
    (form.kind === 'hosts' || form.kind === 'cpu') && gpuHosts > 0 && gpuHosts < site.hosts;
  const [chosen, rest] = splitSelector(form.where, (each) =>
    canAvoidGpus ? isSame(each, WITHOUT_GPUS) : each.key === model?.key && each.operator === 'in',
  );
  const choose = (next: string): void => onChange({ where: joinSelectors(next, rest) ?? '' });
  const labels = matching?.labels.filter((label) => label !== model) ?? [];
  return (
    <>
      {model && <ModelField label={model} chosen={chosen} onChange={choose} />}
      {canAvoidGpus && (
        <Checkbox
          label="Only hosts without GPUs"
          value={chosen !== ''}
          onChange={(isOn) => choose(isOn ? writeSelector([WITHOUT_GPUS]) : '')}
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
