// What a user can do about a refused booking or change: wait for it, ask for it, or move up.
import type { ComponentProps, VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { FilterName, WaitingFor, WaitlistRequest } from '../../client/index.ts';
import { BOUNDS } from '../../model/bounds.ts';
import { Button } from '../components/button.tsx';
import { DialogButton } from '../components/dialog.tsx';
import { TextField } from '../components/field.tsx';
import { ErrorNotice, toast } from '../components/messages.tsx';
import { Refusal, type RefusalDetails, refusalDetails } from '../components/refusal.tsx';
import { durationText } from '../format/time.ts';
import { useAction } from '../state/action.ts';
import { client } from '../state/client.ts';
import { now } from '../state/clock.ts';
import { useLoad } from '../state/load.ts';
import { useZone } from '../state/preferences.ts';
import { href, navigate } from '../state/router.ts';
import { useSession } from '../state/session.ts';
import { entryStatusText } from './entry-text.ts';
import { UrgentDialog } from './urgent.tsx';
import { movingUp, type Wish, waitingFor } from './wish.ts';

/** The filters that reject a provider only for a time. */
const PASSING_FILTERS: readonly FilterName[] = ['busy', 'maintenance', 'jobs', 'status'];

/** Returns what an entry would wait for. A refusal says so itself, but a forecast does not. */
function useWaitingFor(
  { waitlist, limit, reservations = [] }: RefusalDetails,
  wish: Wish,
): WaitingFor | null {
  const project = waitlist === undefined && limit && 'booking' in wish ? wish.booking.project : undefined;
  const { data } = useLoad(
    async (signal) => (project ? client.projects.limits(project, {}, { signal }) : undefined),
    [project],
  );
  if (waitlist !== undefined) return waitlist;
  if (!limit)
    return reservations.some(({ rejectedBy }) => PASSING_FILTERS.some((name) => rejectedBy[name]))
      ? 'room'
      : null;
  const refuser = data?.items.filter(({ site }) => !site === !limit.site)[limit.index];
  return refuser && refuser.limit.waivableBy !== 'nobody' ? 'approval' : null;
}

interface NextStepsProps {
  readonly wish: Wish;
  readonly findings: RefusalDetails;
  /** Called once a step has been taken, before the page shows its result. */
  readonly onDone?: (() => void) | undefined;
}

export function NextSteps({ wish, findings, onDone }: NextStepsProps): VNode | null {
  const [zone, { me }] = [useZone(), useSession()];
  const [message, setMessage] = useState('');
  const waitlist = useWaitingFor(findings, wish);
  const step = useAction(async (take: () => Promise<string>) => {
    const page = await take();
    onDone?.();
    navigate(href(['leases', page]));
  });
  async function join(request: WaitlistRequest): Promise<string> {
    const entry = await client.waitlist.create({ ...request, message: message.trim() || undefined });
    toast(`${entryStatusText(entry)}.`);
    return entry.status === 'booked' && entry.lease ? entry.lease : 'waitlist';
  }
  async function moveUp(): Promise<string> {
    const sent = movingUp(wish);
    const lease = await ('booking' in sent
      ? client.leases.create(sent.booking)
      : client.leases.update(sent.lease, sent.change));
    toast(
      `Booked for ${zone.window(lease.start, lease.end)}. If an earlier start opens, it moves up with ${durationText(lease.moveUp ?? 0)} of warning.`,
    );
    return lease.id;
  }
  const entry = waitingFor(wish, { ...findings, waitlist }, now());
  const urgent = me.admin && waitlist === 'room' && 'booking' in wish ? wish.booking : undefined;
  if (!entry && !urgent && !findings.earliestStart) return null;
  const wait = (): unknown => entry && step.run(() => join(entry));
  // Enter would otherwise submit the form around this, which has just been refused.
  const askOnEnter = (event: KeyboardEvent): void => {
    if (event.key !== 'Enter' || event.isComposing) return;
    event.preventDefault();
    wait();
  };
  return (
    <>
      {entry && waitlist === 'approval' && (
        <TextField
          label="Message to the approver (optional)"
          maxLength={BOUNDS.textLength}
          value={message}
          onChange={setMessage}
          onKeyDown={askOnEnter}
        />
      )}
      <div class="row">
        {entry && (
          <Button icon="clock" isBusy={step.isBusy} onClick={wait}>
            {waitlist === 'approval' ? 'Ask for approval' : 'Wait for it'}
          </Button>
        )}
        {findings.earliestStart && (
          <Button icon="up" isBusy={step.isBusy} onClick={() => step.run(moveUp)}>
            Take the earliest and move up
          </Button>
        )}
        {urgent && (
          <DialogButton icon="alert" dialog={(close) => <UrgentDialog booking={urgent} onClose={close} />}>
            Displace others…
          </DialogButton>
        )}
      </div>
      <ErrorNotice error={step.error} />
    </>
  );
}

type WishRefusalProps = ComponentProps<typeof Refusal> &
  Pick<NextStepsProps, 'onDone'> & { readonly wish: Wish | undefined };

/** A `Refusal` that also offers the next steps for `wish`, which must be the request that was refused. */
export function WishRefusal({ wish, onDone, ...refusal }: WishRefusalProps): VNode {
  const findings = refusalDetails(refusal);
  return (
    <Refusal {...refusal}>
      {wish && findings && <NextSteps wish={wish} findings={findings} onDone={onDone} />}
    </Refusal>
  );
}
