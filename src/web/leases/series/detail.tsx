// The page of one series of leases, and its buttons.

import type { VNode } from 'preact';
import type { Lease, Series } from '../../../client/index.ts';
import type { MatchOptions } from '../../../client/transport.ts';
import { isCalledOff, isOpenLease, isTentative, isUpcoming } from '../../../model/lease-status.ts';
import { Button } from '../../components/button.tsx';
import { ConfirmEditDialog, DialogButton } from '../../components/dialog.tsx';
import { StatusBadge } from '../../components/indicators.tsx';
import { Notice, toast } from '../../components/messages.tsx';
import { Page } from '../../components/page.tsx';
import { Refusal } from '../../components/refusal.tsx';
import { type Column, PagedTable } from '../../components/table.tsx';
import { countText, numberText } from '../../format/text.ts';
import { DetailPage } from '../../holdings/detail-page.tsx';
import { holderText, mayChange, providersText, titleOf } from '../../holdings/holding.ts';
import { RenameButton } from '../../holdings/naming.tsx';
import { TransferButton, useReason } from '../../holdings/people.tsx';
import { useAction } from '../../state/action.ts';
import { client } from '../../state/client.ts';
import { editShown, SERIES } from '../../state/edit.ts';
import { useLoad } from '../../state/load.ts';
import { useZone } from '../../state/preferences.ts';
import { href } from '../../state/router.ts';
import { useSession } from '../../state/session.ts';
import { allocationsOf, reservationsText } from '../lease.ts';
import { LeaseBadges } from '../status.tsx';
import { ChangeSeriesTimesDialog, Occurrences } from './dialogs.tsx';
import { ruleText } from './rule.ts';

export interface SeriesProps {
  readonly series: Series;
  readonly onChange: () => void;
}

function SeriesActions({ series, onChange }: SeriesProps): VNode | null {
  const { me } = useSession();
  const waiting = series.leases.filter(isUpcoming);
  const [next] = waiting;
  const [reason, reasonField] = useReason(series);
  if (!next || !mayChange(me, series)) return null;
  async function cancel(match: MatchOptions): Promise<void> {
    await client.series.delete(series.id, { ...match, reason });
    toast('Cancelled the series.');
    onChange();
  }
  const confirmation = (close: () => void): VNode => (
    <ConfirmEditDialog
      kind={SERIES}
      record={series}
      title={`Cancel ${titleOf('Series', series)}?`}
      verb="Cancel series"
      onConfirm={cancel}
      onClose={close}
    >
      <p>This cancels {countText(waiting.length, 'lease')}. One that has started runs to its end.</p>
      <p>If you made the series by repeating a lease, that lease is not part of it, and stays booked.</p>
      {reasonField}
    </ConfirmEditDialog>
  );
  return (
    <>
      <RenameButton kind={SERIES} record={series} update={client.series.update} onChange={onChange} />
      <DialogButton
        dialog={(close) => (
          <ChangeSeriesTimesDialog series={series} next={next} onChange={onChange} onClose={close} />
        )}
      >
        Change times
      </DialogButton>
      <TransferButton
        kind={SERIES}
        record={series}
        update={client.series.update}
        effect="The new holder gets the leases that have not started, and those count against their limits."
        onChange={onChange}
      />
      <DialogButton dialog={confirmation}>Cancel series</DialogButton>
    </>
  );
}

function HeldSeries({ series, onChange }: SeriesProps): VNode | null {
  const { me } = useSession();
  const action = useAction(() =>
    editShown(SERIES, series, (match) => client.series.confirm(series.id, match)).then(onChange),
  );
  if (!series.leases.some(isTentative) || !mayChange(me, series)) return null;
  return (
    <>
      <Notice tone="warn">
        <div class="row spread">
          <p>These leases are only held, and lapse unless they are confirmed.</p>
          <Button kind="primary" icon="check" isBusy={action.isBusy} onClick={() => action.run()}>
            Confirm all
          </Button>
        </div>
      </Notice>
      <Refusal error={action.error} />
    </>
  );
}

/** Lists the series' leases, with those that are over last. */
function Leases({ leases }: { leases: readonly Lease[] }): VNode {
  const zone = useZone();
  const rows = leases.toSorted((a, b) => Number(isOpenLease(b)) - Number(isOpenLease(a)));
  const columns: Column<Lease>[] = [
    {
      title: 'When',
      cell: ({ id, start, end }) => <a href={href(['leases', id])}>{zone.window(start, end)}</a>,
    },
    { title: 'Status', cell: (lease) => <LeaseBadges lease={lease} /> },
    { title: 'What', cell: reservationsText },
    { title: 'Where', cell: (lease) => providersText(allocationsOf(lease)) },
  ];
  return <PagedTable label="Leases of the series" columns={columns} rows={rows} keyOf={({ id }) => id} />;
}

function SeriesPage(props: SeriesProps): VNode {
  const { series } = props;
  const { status, repeat, booked, skipped, leases } = series;
  const calledOff = leases.filter(isCalledOff).length;
  const lead = (
    <span class="row">
      <StatusBadge status={status} />
      {ruleText(repeat)} · {countText(booked - calledOff, 'lease')}
      {calledOff > 0 && `, ${numberText(calledOff)} cancelled`} · {holderText(series)}
    </span>
  );
  return (
    <Page title={titleOf('Series', series)} lead={lead} actions={<SeriesActions {...props} />}>
      <HeldSeries {...props} />
      {skipped.length > 0 && (
        <Notice tone="neutral" title={`${countText(skipped.length, 'time was', 'times were')} left out`}>
          <Occurrences occurrences={skipped} />
        </Notice>
      )}
      <Leases leases={leases} />
    </Page>
  );
}

export function SeriesDetail({ id }: { id: string }): VNode {
  const load = useLoad((signal) => client.series.get(id, { signal }), [id], ['lease.*']);
  return (
    <DetailPage noun="Series" list="leases" load={load}>
      {(series) => <SeriesPage series={series} onChange={load.reload} />}
    </DetailPage>
  );
}
