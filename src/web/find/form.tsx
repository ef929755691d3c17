import type { VNode } from 'preact';
import type { Labels } from '../../client/index.ts';
import { isByteClass } from '../../model/values/amounts.ts';
import { classTitle } from '../format/amounts.ts';
import { DAY } from '../format/time.ts';
import { Choice, DateTimeField, type Option, SelectField, TextField } from '../parts/field.tsx';
import { now } from '../state/now.ts';
import { useZone } from '../state/zone.ts';
import { Filters } from './filters.tsx';
import { kindsIn, otherClasses } from './stock.ts';
import type { Faults, Kind, Wish } from './wish.ts';

const UNITS: readonly Option<Wish['unit']>[] = [
  { value: 'h', label: 'Hours' },
  { value: 'd', label: 'Days' },
];

const STARTS: readonly Option[] = [
  { value: 'earliest', label: 'As soon as possible' },
  { value: 'set', label: 'At a set time' },
];

export interface FormProps {
  readonly site: Labels;
  readonly wish: Wish & { readonly kind: Kind };
  readonly faults: Faults;
  readonly onChange: (changes: Partial<Wish>) => void;
}

function kindOptions(site: Labels): Option<Kind>[] {
  const [only, another] = otherClasses(site);
  const labels = {
    gpu: 'GPUs',
    hosts: 'Hosts',
    cpu: 'CPUs',
    other: only && !another ? classTitle(only) : 'Other',
  };
  return kindsIn(site).map((value) => ({ value, label: labels[value] }));
}

type NumberName = 'count' | 'cpu' | 'memory' | 'amount' | 'length';

function NumberField({
  name,
  label,
  wish,
  faults,
  onChange,
}: FormProps & { name: NumberName; label: string }): VNode {
  const isWhole = name === 'count';
  return (
    <TextField
      type="number"
      label={label}
      min={isWhole ? 1 : 0}
      step={isWhole ? 1 : 'any'}
      value={wish[name]}
      error={faults[name]}
      onChange={(value) => onChange({ [name]: value })}
    />
  );
}

function Amounts(props: FormProps): VNode {
  const { site, wish, onChange } = props;
  const others = otherClasses(site).map((value) => ({ value, label: classTitle(value) }));
  switch (wish.kind) {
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
              value={wish.className}
              options={others}
              onChange={(className) => onChange({ className })}
            />
          )}
          <NumberField
            {...props}
            name="amount"
            label={isByteClass(wish.className) ? 'How much, in GiB' : 'How many'}
          />
        </div>
      );
  }
}

export function WishForm(props: FormProps): VNode {
  const { site, wish, faults, onChange } = props;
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
        <Choice
          label="I need"
          value={wish.kind}
          options={kinds}
          onChange={(kind) => onChange({ kind, where: '' })}
        />
      )}
      <Amounts {...props} />
      <Filters {...props} />
      <div class="find-fields">
        <NumberField {...props} name="length" label="For how long" />
        <div class="find-unit">
          <Choice
            label="Unit"
            isLabelHidden
            value={wish.unit}
            options={UNITS}
            onChange={(unit) => onChange({ unit })}
          />
        </div>
      </div>
      <Choice
        label="Starting"
        value={wish.start === null ? 'earliest' : 'set'}
        options={STARTS}
        onChange={(how) => onChange({ start: how === 'set' ? tomorrowMorning() : null })}
      />
      {wish.start !== null && (
        <DateTimeField
          label="Start"
          hint={`In the zone ${zone.name}`}
          value={wish.start}
          error={faults.start}
          onChange={(start) => onChange({ start })}
        />
      )}
    </form>
  );
}
