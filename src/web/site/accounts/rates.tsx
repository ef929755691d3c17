// The site's rates. An administrator adds, edits and removes them here.
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Rate, Rates } from '../../../client/index.ts';
import { HOSTS } from '../../../model/limit.ts';
import { GPU } from '../../../model/provider.ts';
import { ParseError } from '../../../model/refusal.ts';
import { isSameRate, parsePrice, pricedUnitText, priceText, withRate } from '../../../model/statement.ts';
import { Button } from '../../components/button.tsx';
import { ConfirmEditDialog, FormDialog } from '../../components/dialog.tsx';
import { SelectField, TextField } from '../../components/field.tsx';
import { LabelFilter } from '../../components/label-filter.tsx';
import { EmptyState, Loaded } from '../../components/placeholders.tsx';
import { Pane } from '../../components/section.tsx';
import { type Column, PagedTable } from '../../components/table.tsx';
import { classTitle, inClassOrder } from '../../format/amounts.ts';
import { Mistake } from '../../format/causes.ts';
import { selectorText } from '../../format/selector.ts';
import { capitalised } from '../../format/text.ts';
import { client } from '../../state/client.ts';
import { type Editable, useEdit } from '../../state/edit.ts';
import { useLoad, usePoll, useSiteLabels } from '../../state/load.ts';
import { useSession } from '../../state/session.ts';
import { useForm } from '../components/form-values.ts';

function titleOf(rate: Rate): string {
  return `${classTitle(rate.class)}${rate.where ? ` (${selectorText(rate.where)})` : ''}`;
}

const RATES: Editable<Rates> = {
  readAgain: () => client.rates.get(),
  summary: ({ currency, items }) => ({
    Currency: currency,
    ...Object.fromEntries(
      items.map((rate) => [
        titleOf(rate),
        `${priceText(rate.class, rate.leased)} leased, ${priceText(rate.class, rate.borrowed)} borrowed`,
      ]),
    ),
  }),
};

function priceIn(path: string, className: string, text: string): number {
  try {
    return parsePrice(className, text);
  } catch (error) {
    throw error instanceof ParseError ? new Mistake(path, capitalised(error.message)) : error;
  }
}

interface RateDialogProps {
  readonly rates: Rates;
  /** Undefined for a new rate. */
  readonly rate: Rate | undefined;
  readonly onClose: () => void;
}

function RateForm({ rates, rate, onClose }: RateDialogProps): VNode {
  const known = useSiteLabels().data;
  const edit = useEdit(RATES, rates);
  const [values, bind] = useForm({
    class: rate?.class ?? GPU,
    where: rate?.where ?? '',
    leased: rate ? priceText(rate.class, rate.leased) : '',
    borrowed: rate ? priceText(rate.class, rate.borrowed) : '',
    currency: rates.currency ?? '',
  });
  const classes = inClassOrder([values.class, HOSTS, ...(known?.classes ?? []).map(({ name }) => name)]);
  const submit = async (): Promise<void> => {
    const leased = priceIn('leased', values.class, values.leased);
    const borrowed = values.borrowed.trim() ? priceIn('borrowed', values.class, values.borrowed) : leased;
    const wanted = { class: values.class, where: values.where || undefined, leased, borrowed };
    await edit((match, { items }) =>
      client.rates.put({ currency: values.currency.trim(), items: withRate(items, wanted) }, match),
    );
    onClose();
  };
  const unit = pricedUnitText(values.class);
  return (
    <FormDialog
      title={rate ? `Edit the rate for ${titleOf(rate)}` : 'Add a rate'}
      verb="Save"
      onSubmit={submit}
      onClose={onClose}
    >
      <p class="muted">Leases that are booked, and jobs that are running, keep their rates.</p>
      {!rate && (
        <>
          <SelectField
            label="Resource"
            options={classes.map((value) => ({ value, label: classTitle(value) }))}
            {...bind('class')}
          />
          <div>
            <span class="field-label">{values.where ? 'On hosts that match' : 'On all hosts'}</span>
            <LabelFilter
              labels={known?.labels ?? []}
              where={values.where}
              onChange={bind('where').onChange}
            />
          </div>
        </>
      )}
      <div class="columns">
        <TextField label="Leased" hint={`For one ${unit} of a lease.`} required {...bind('leased')} />
        <TextField
          label="Borrowed"
          hint="For a job outside any lease. Empty means the same."
          {...bind('borrowed')}
        />
      </div>
      <TextField
        label="Currency"
        hint="Of all rates, such as EUR or credits."
        required
        {...bind('currency')}
      />
    </FormDialog>
  );
}

function RemoveRate({ rates, rate, onClose }: RateDialogProps & { rate: Rate }): VNode {
  return (
    <ConfirmEditDialog
      title={`Remove the rate for ${titleOf(rate)}?`}
      verb="Remove"
      kind={RATES}
      record={rates}
      onConfirm={(match, { currency, items }) =>
        client.rates.put({ currency, items: items.filter((item) => !isSameRate(item, rate)) }, match)
      }
      onClose={onClose}
    >
      <p>New bookings pay the next rate that matches, or nothing.</p>
    </ConfirmEditDialog>
  );
}

export function RateList(): VNode {
  const { admin } = useSession().me;
  const load = useLoad((signal) => client.rates.get({ signal }), []);
  usePoll(load.reload);
  const [open, setOpen] = useState<{ rate?: Rate; isRemoval?: true }>();
  const rates = load.data;
  const onClose = (): void => {
    setOpen(undefined);
    load.reload();
  };
  const price = (use: 'leased' | 'borrowed'): Column<Rate> => ({
    title: capitalised(use),
    kind: 'number',
    cell: (rate) =>
      `${priceText(rate.class, rate[use])} ${rates?.currency} per ${pricedUnitText(rate.class)}`,
  });
  const actions: Column<Rate> = {
    title: 'Actions',
    kind: 'actions',
    cell: (rate) => (
      <>
        <Button isSmall onClick={() => setOpen({ rate })}>
          Edit
        </Button>
        <Button isSmall onClick={() => setOpen({ rate, isRemoval: true })}>
          Remove
        </Button>
      </>
    ),
  };
  const columns = [
    { title: 'Resource', cell: titleOf },
    price('leased'),
    price('borrowed'),
    ...(admin ? [actions] : []),
  ];
  return (
    <Pane
      title="Rates"
      lead="The first rate that matches a host and a resource counts."
      action={
        admin &&
        rates && (
          <Button kind="primary" icon="plus" onClick={() => setOpen({})}>
            Add a rate
          </Button>
        )
      }
    >
      <Loaded load={load}>
        {({ items }) =>
          items.length === 0 ? (
            <EmptyState icon="clock" title="There are no rates">
              Everything is free.
            </EmptyState>
          ) : (
            <PagedTable
              label="Rates"
              columns={columns}
              rows={items}
              keyOf={(rate) => String(items.indexOf(rate))}
            />
          )
        }
      </Loaded>
      {rates &&
        open &&
        (open.rate && open.isRemoval ? (
          <RemoveRate rates={rates} rate={open.rate} onClose={onClose} />
        ) : (
          <RateForm rates={rates} rate={open.rate} onClose={onClose} />
        ))}
    </Pane>
  );
}
