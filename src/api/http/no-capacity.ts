import type { Context } from 'hono';
import { allocationsOf } from '../../model/lease.ts';
import { Refusal } from '../../model/refusal.ts';
import { reservationForecastReply } from '../../model/wire/advice.ts';
import { instantOrNull } from '../../model/wire/fields.ts';
import { adviseOnJob } from '../../scheduler/advice/job-refusal.ts';
import { type Advice, adviseOn } from '../../scheduler/advice/refusal.ts';
import { NoCapacity } from '../../scheduler/leasing/admission.ts';
import { NeverFits } from '../../scheduler/lending/commands.ts';
import type { Services } from '../services.ts';
import { runErrand } from './errands.ts';

type Refused = NoCapacity | NeverFits;

/** The refusal stands whatever becomes of the search for advice. */
async function seekAdvice(
  c: Context,
  { ledger, logger }: Services,
  refusal: Refused,
): Promise<Advice | null> {
  try {
    return await (refusal instanceof NoCapacity
      ? runErrand(ledger, c.req.raw.signal, (view) => adviseOn(view, refusal))
      : ledger.read((view) => adviseOnJob(view, refusal)));
  } catch (error) {
    if (error instanceof Refusal) return null;
    const stack = error instanceof Error ? error.stack : String(error);
    logger.error('advice failed', { requestId: c.get('requestId'), error: stack });
    return null;
  }
}

function noAdvice(refusal: Refused): Advice {
  const isEdit = refusal instanceof NoCapacity && allocationsOf(refusal.request.lease).length > 0;
  return {
    detail: refusal.message,
    reservations: [],
    earliestStart: null,
    ...(isEdit && { latestEnd: null }),
  };
}

/** Adds the cause and the times that would work to a refusal for lack of room. Other errors stay as they are. */
export async function withAdvice(c: Context, services: Services, error: unknown): Promise<unknown> {
  if (!(error instanceof NoCapacity || error instanceof NeverFits)) return error;
  const advice = (await seekAdvice(c, services, error)) ?? noAdvice(error);
  return new Refusal('no-capacity', advice.detail, {
    ...error.extras,
    reservations: advice.reservations.map(reservationForecastReply),
    earliestStart: instantOrNull(advice.earliestStart),
    ...(advice.latestEnd !== undefined && { latestEnd: instantOrNull(advice.latestEnd) }),
  });
}
