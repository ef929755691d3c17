// Extends a lease, to a chosen end or to the latest possible one.

import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Lease } from '../../client/index.ts';
import { Button } from '../components/button.tsx';
import { SubmitDialog } from '../components/dialog.tsx';
import { DateTimeField } from '../components/field.tsx';
import { toast } from '../components/messages.tsx';
import { DAY, durationText, HOUR, instantOf, secondsOf } from '../format/time.ts';
import { type Action, useAction } from '../state/action.ts';
import { client } from '../state/client.ts';
import { type Edit, editShown, LEASE, useEdit } from '../state/edit.ts';
import { useLoad } from '../state/load.ts';
import { useZone } from '../state/preferences.ts';
import { WishRefusal } from '../waitlist/next-steps.tsx';
import type { Wish } from '../waitlist/wish.ts';
import { type LeaseDialogProps, type LeaseProps, periodOf } from './lease.ts';

const STEPS = [HOUR, 4 * HOUR, DAY, 7 * DAY];

type Extension = Action<[end: string]> & { readonly wish: Wish | undefined };

function useExtension(edit: Edit<Lease>, onDone: () => void): Extension {
  const zone = useZone();
  const [wish, setWish] = useState<Wish>();
  const action = useAction(async (end: string) => {
    await edit((match, shown) => {
      if (secondsOf(end) < secondsOf(shown.end ?? Infinity))
        throw new Error('It lasts longer than that already');
      setWish({ lease: shown.id, change: { end }, period: periodOf({ ...shown, end }) });
      return client.leases.update(shown.id, { end }, match);
    });
    toast(`Extended to ${zone.dayAndTime(end)}.`);
    onDone();
  });
  return { ...action, wish };
}

/** Loads the latest possible end. It is null if there is no bound, and undefined while loading. */
function useLatestEnd({ id, version }: Lease): string | null | undefined {
  const { data } = useLoad(
    (signal) => client.leases.latestEnd(id, { signal }),
    [id, version],
    ['lease.*', 'provider.*', 'unseen'],
  );
  return data?.latestEnd;
}

interface LatestEndOfferProps {
  readonly lease: Lease;
  readonly latestEnd: string | null | undefined;
  readonly extension: Extension;
}

function LatestEndOffer({ lease, latestEnd, extension }: LatestEndOfferProps): VNode | null {
  const zone = useZone();
  if (latestEnd === undefined) return null;
  if (latestEnd === null)
    return <p>Nothing is booked in its way, so it can be extended as far as you need.</p>;
  const gain = secondsOf(latestEnd) - secondsOf(lease.end ?? latestEnd);
  if (gain <= 0)
    return (
      <p>
        It cannot run longer: its capacity is not free after that, or it has reached a limit. With Extend, you
        can wait or ask for more.
      </p>
    );
  return (
    <div class="row spread">
      <p>It could run {durationText(gain)} longer.</p>
      <Button icon="clock" isBusy={extension.isBusy} onClick={() => extension.run(latestEnd)}>
        Extend to {zone.dayAndTime(latestEnd)}
      </Button>
    </div>
  );
}

export function ExtendToLatest({ lease, onChange }: LeaseProps): VNode {
  const extension = useExtension((send) => editShown(LEASE, lease, send), onChange);
  return (
    <>
      <LatestEndOffer lease={lease} latestEnd={useLatestEnd(lease)} extension={extension} />
      <WishRefusal
        wish={extension.wish}
        error={extension.error}
        currentEnd={lease.end}
        onEnd={extension.run}
        onDone={extension.clear}
      />
    </>
  );
}

export function ExtendDialog({ lease, onChange, onClose }: LeaseDialogProps): VNode {
  const zone = useZone();
  const end = secondsOf(lease.end ?? lease.start);
  const [text, setText] = useState(zone.toInput(end + HOUR));
  const latestEnd = useLatestEnd(lease);
  const extension = useExtension(useEdit(LEASE, lease), () => {
    onChange();
    onClose();
  });
  const choose = (typed: string): void => {
    setText(typed);
    extension.clear();
  };
  const chosen = zone.fromInput(text);
  const isLater = chosen !== undefined && chosen > end;
  const steps = STEPS.filter((step) => end + step <= secondsOf(latestEnd ?? Infinity));
  return (
    <SubmitDialog
      title="Extend"
      verb="Extend"
      isBusy={extension.isBusy}
      onSubmit={() => isLater && extension.run(instantOf(chosen))}
      onClose={onClose}
    >
      <DateTimeField
        label="New end"
        path="end"
        required
        value={text}
        onChange={choose}
        hint={`It now ends ${zone.dayAndTime(end)}.`}
        error={isLater || text === '' ? undefined : `Choose a time after ${zone.dayAndTime(end)}.`}
      />
      {steps.length > 0 && (
        <div class="row">
          {steps.map((step) => (
            <Button key={step} isSmall onClick={() => choose(zone.toInput(end + step))}>
              + {durationText(step)}
            </Button>
          ))}
        </div>
      )}
      {extension.error === undefined && (
        <LatestEndOffer lease={lease} latestEnd={latestEnd} extension={extension} />
      )}
      <WishRefusal
        wish={extension.wish}
        error={extension.error}
        currentEnd={lease.end}
        onEnd={extension.run}
        onDone={onClose}
      />
    </SubmitDialog>
  );
}
