// The dialog in which an administrator books over other people's pending leases.
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Forecast, Lease, LeaseRequest } from '../../client/index.ts';
import { BOUNDS } from '../../model/bounds.ts';
import { ConfirmDialog } from '../components/dialog.tsx';
import { TextField } from '../components/field.tsx';
import { Notice, toast } from '../components/messages.tsx';
import { Loaded } from '../components/placeholders.tsx';
import { type Column, PagedTable } from '../components/table.tsx';
import { refusalText } from '../format/errors.ts';
import { countText } from '../format/text.ts';
import { holderText, titleOf } from '../holdings/holding.ts';
import { reservationsText } from '../leases/lease.ts';
import { client } from '../state/client.ts';
import { useLoad } from '../state/load.ts';
import { useZone } from '../state/preferences.ts';
import { href, navigate } from '../state/router.ts';

const LEASES_PER_PAGE = 8;

interface Displacement {
  readonly forecast: Forecast;
  readonly leases: readonly Lease[];
}

function forecastOf(booking: LeaseRequest, signal?: AbortSignal): Promise<Forecast> {
  return client.forecast({ ...booking, displace: true, suggestionLimit: 0 }, { signal });
}

async function loadDisplacement(booking: LeaseRequest, signal: AbortSignal): Promise<Displacement> {
  const forecast = await forecastOf(booking, signal);
  const leases = await Promise.all(forecast.displaces.map((id) => client.leases.get(id, { signal })));
  return { forecast, leases };
}

function Displaced({ forecast, leases }: Displacement): VNode {
  const zone = useZone();
  if (!forecast.fits) {
    return (
      <Notice tone="warn" title="It does not fit even so">
        <p>
          {refusalText(forecast, zone)} Only other people’s leases that have not started can be cancelled.
        </p>
      </Notice>
    );
  }
  if (leases.length === 0) return <p>It fits now, and no lease has to go.</p>;
  const columns: Column<Lease>[] = [
    { title: 'Lease', cell: (lease) => titleOf('Lease', lease) },
    { title: 'Holder', cell: holderText },
    { title: 'When', cell: ({ start, end }) => zone.window(start, end) },
    { title: 'What', cell: reservationsText },
  ];
  return (
    <>
      <p>
        Booking {zone.window(forecast.start, forecast.end)} cancels {countText(leases.length, 'lease')}. Each
        holder is told, and waits for the same window.
      </p>
      <PagedTable
        label="Leases to cancel"
        columns={columns}
        rows={leases}
        size={LEASES_PER_PAGE}
        keyOf={({ id }) => id}
      />
    </>
  );
}

export function UrgentDialog({ booking, onClose }: { booking: LeaseRequest; onClose: () => void }): VNode {
  const [reason, setReason] = useState('');
  // The list does not refresh by itself, so that it cannot change under a click.
  const load = useLoad((signal) => loadDisplacement(booking, signal), []);
  async function book(): Promise<void> {
    const seen = new Set(load.data?.forecast.displaces);
    if (!(await forecastOf(booking)).displaces.every((id) => seen.has(id))) {
      load.reload();
      throw new Error('Other leases are in the way now, so nothing was done. Read the list, and try again');
    }
    const lease = await client.leases.create({ ...booking, displace: true, reason: reason.trim() });
    toast(lease.name === null ? 'Booked.' : `Booked ${lease.name}.`);
    navigate(href(['leases', lease.id]));
  }
  return (
    <ConfirmDialog
      title="Book over other leases?"
      verb="Displace and book"
      isDisabled={!load.data?.forecast.fits || reason.trim() === ''}
      isWide
      onConfirm={book}
      onClose={onClose}
    >
      <Loaded load={load}>{(data) => <Displaced {...data} />}</Loaded>
      <TextField
        label="Reason"
        path="reason"
        hint="Those who lose a lease read it."
        required
        maxLength={BOUNDS.textLength}
        value={reason}
        onChange={setReason}
      />
    </ConfirmDialog>
  );
}
