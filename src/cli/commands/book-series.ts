import type { LeaseRequest } from '../../client/index.ts';
import { secondsOf } from '../../terminal/clock.ts';
import { bookedSeriesReport } from '../display/series.ts';
import { shortId } from '../display/title.ts';
import { type RepeatFlags, repeatFrom } from '../flags/repeat.ts';
import { advising } from '../no-room.ts';
import { retyped } from '../retype.ts';
import type { Session } from '../session.ts';

/** `book --repeat`: `lease` is what the other flags ask for. */
export async function bookSeries(
  session: Session,
  lease: LeaseRequest,
  flags: RepeatFlags & { readonly idempotencyKey?: string },
): Promise<void> {
  const { client, clock, command, print, hint } = session;
  const start = lease.start === 'now' ? clock.now : secondsOf(lease.start);
  const request = { ...lease, ...repeatFrom(flags, clock, start) };
  const booking = client.series.create(request, { idempotencyKey: flags.idempotencyKey });
  const series = await advising(session, booking, () =>
    flags.skipConflicts ? [] : [`To book any that fit: ${retyped(command, {})} --skip-conflicts`],
  );
  print(series, () => bookedSeriesReport(series, clock));
  if (lease.holdFor) hint(`To keep it: leasehold series confirm ${shortId(series.id)}`);
}
