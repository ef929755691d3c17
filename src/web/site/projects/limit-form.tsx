// The dialog that adds or edits one limit of a project, or of the site.

import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Limit, LimitRequest } from '../../../client/index.ts';
import { HOSTS, LIMIT_RULES, WAIVERS, type Waiver } from '../../../model/limit.ts';
import { mergeMap } from '../../../model/values/patch.ts';
import { FormDialog } from '../../components/dialog.tsx';
import { Checkbox, DateTimeField, SelectField, TextField } from '../../components/field.tsx';
import { LabelFilter } from '../../components/label-filter.tsx';
import { type Amounts, classTitle, inClassOrder } from '../../format/amounts.ts';
import { atField, Mistake } from '../../format/causes.ts';
import { WAIVER_TITLES } from '../../format/limits.ts';
import { instantOf, secondsOf } from '../../format/time.ts';
import type { Zone } from '../../format/zone.ts';
import { client } from '../../state/client.ts';
import { useLoad } from '../../state/load.ts';
import { useZone } from '../../state/preferences.ts';
import { PairsField } from '../components/fields.tsx';
import {
  amountPairs,
  durationInputText,
  type Pair,
  patchOf,
  readDuration,
  useForm,
  withoutThousandsCommas,
} from '../components/form-values.ts';

const SPAN_TITLES = {
  maxDuration: 'Longest lease',
  maxAhead: 'Furthest ahead',
  releaseIfIdle: 'Release if idle for',
  exemptWithin: 'Exempt if it ends within',
};

type SpanName = keyof typeof SPAN_TITLES;

interface Values extends Readonly<Record<SpanName | 'where' | 'per' | 'from' | 'until', string>> {
  readonly perUser: boolean;
  readonly waivableBy: Waiver;
  readonly concurrent: readonly Pair[];
  readonly hours: readonly Pair[];
}

function valuesOf(limit: Limit, zone: Zone): Values {
  return {
    from: limit.from ? zone.toInput(secondsOf(limit.from)) : '',
    until: limit.until ? zone.toInput(secondsOf(limit.until)) : '',
    where: limit.where ?? '',
    perUser: limit.perUser ?? false,
    waivableBy: limit.waivableBy ?? 'admin',
    maxDuration: durationInputText(limit.maxDuration),
    maxAhead: durationInputText(limit.maxAhead),
    releaseIfIdle: durationInputText(limit.releaseIfIdle),
    exemptWithin: durationInputText(limit.exemptWithin),
    concurrent: amountPairs(limit.concurrent ?? {}),
    hours: amountPairs(limit.budget?.hours ?? {}),
    per: durationInputText(limit.budget?.per ?? '30d'),
  };
}

/** The form shows rounded amounts, so a cap that was not edited keeps its exact stored amount. */
function capsOf(pairs: readonly Pair[], stored: Amounts = {}): Record<string, string | number> | undefined {
  const blank = pairs.find(([, amount]) => amount.trim() === '');
  if (blank) throw new Error(`${classTitle(blank[0])}: give an amount, or remove the row`);
  if (pairs.length === 0) return undefined;
  return mergeMap<string | number>(stored, patchOf(amountPairs(stored), withoutThousandsCommas(pairs)));
}

function requestOf(values: Values, stored: Limit | undefined, zone: Zone): LimitRequest {
  // The form shows no seconds, so a date that was not edited keeps its stored time.
  const date = (name: 'from' | 'until'): string | undefined => {
    if (values[name] === valuesOf(stored ?? {}, zone)[name]) return stored?.[name];
    const time = zone.fromInput(values[name]);
    if (time === undefined && values[name] !== '')
      throw new Mistake(name, `There is no such time in ${zone.name}`);
    return time === undefined ? undefined : instantOf(time);
  };
  const span = (name: SpanName): string | undefined => readDuration(name, values[name]);
  const hours = atField('budget.hours', () => capsOf(values.hours, stored?.budget?.hours));
  const request = {
    where: values.where || undefined,
    perUser: values.perUser || undefined,
    waivableBy:
      values.waivableBy === 'admin' && stored?.waivableBy !== 'admin' ? undefined : values.waivableBy,
    from: date('from'),
    until: date('until'),
    maxDuration: span('maxDuration'),
    maxAhead: span('maxAhead'),
    releaseIfIdle: span('releaseIfIdle'),
    exemptWithin: span('exemptWithin'),
    concurrent: atField('concurrent', () => capsOf(values.concurrent, stored?.concurrent)),
    budget: hours && { per: readDuration('budget.per', values.per) ?? '', hours },
  };
  if (LIMIT_RULES.every((rule) => request[rule] === undefined))
    throw new Error('This limits nothing yet. Give a length of time, a cap or a budget');
  return request;
}

interface LimitFormProps {
  /** The limit to edit, or undefined to add one. */
  readonly limit: Limit | undefined;
  readonly onSave: (limit: LimitRequest) => Promise<void>;
  readonly onClose: () => void;
}

export function LimitForm({ limit, onSave, onClose }: LimitFormProps): VNode {
  const zone = useZone();
  const [before] = useState(() => valuesOf(limit ?? {}, zone));
  const [values, bind] = useForm(before);
  const { data: known } = useLoad((signal) => client.labels({}, { signal }), []);
  const classes = [
    HOSTS,
    ...(known?.classes.map(({ name }) => name) ?? []),
    ...[...before.concurrent, ...before.hours].map(([name]) => name),
  ];
  const names = inClassOrder(classes).map((value) => ({ value, label: classTitle(value) }));
  const spanField = (name: SpanName, hint: string): VNode => (
    <TextField label={SPAN_TITLES[name]} hint={hint} {...bind(name)} />
  );
  const submit = async (): Promise<void> => {
    await onSave(requestOf(values, limit, zone));
    onClose();
  };
  return (
    <FormDialog
      title={limit ? 'Edit the limit' : 'Add a limit'}
      verb="Save"
      onSubmit={submit}
      onClose={onClose}
      isWide
    >
      <p class="muted">Fill in only what you want to limit. Nothing that is booked already is taken back.</p>
      <div class="columns">
        {spanField('maxDuration', 'Such as 7 days or 12 hours.')}
        {spanField('maxAhead', 'How far off a lease may start.')}
        {spanField('releaseIfIdle', 'Ends a lease that nobody uses.')}
      </div>
      <div class="columns">
        <PairsField
          label="Most held at once"
          titles={['Cap', 'Most']}
          names={names}
          hint="A cap on hosts counts only whole ones."
          {...bind('concurrent')}
        />
        <div class="stack tight">
          <PairsField
            label="Budget, in resource-hours"
            titles={['Budget', 'Hours']}
            names={names}
            hint="8 GPUs for 3 hours are 24 GPU-hours."
            {...bind('hours')}
            path="budget.hours"
          />
          {values.hours.length > 0 && (
            <TextField
              label="In any period of"
              hint="A month counts as 30 days."
              required
              {...bind('per')}
              path="budget.per"
            />
          )}
        </div>
      </div>
      <div>
        <span class="field-label">{values.where ? 'On hosts that match' : 'On all hosts'}</span>
        <LabelFilter labels={known?.labels ?? []} where={values.where} onChange={bind('where').onChange} />
      </div>
      <div class="columns">
        {spanField('exemptWithin', 'Lets a short lease that starts soon past this limit.')}
        <SelectField
          label="Who may waive it"
          hint="They approve a request that is over it."
          options={WAIVERS.map((value) => ({ value, label: WAIVER_TITLES[value] }))}
          {...bind('waivableBy')}
        />
        <Checkbox
          label="For each person"
          hint="Otherwise the whole project shares it."
          {...bind('perUser')}
        />
      </div>
      <div class="columns">
        <DateTimeField label="Only from" hint="Leave both empty for all time." {...bind('from')} />
        <DateTimeField
          label="Only until"
          hint="What a lease has outside these dates does not count."
          {...bind('until')}
        />
      </div>
    </FormDialog>
  );
}
