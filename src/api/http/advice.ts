import type { Context } from 'hono';
import { runInSlices } from '../../ledger/sliced-search.ts';
import { allocationsOf } from '../../model/lease.ts';
import { Refusal } from '../../model/refusal.ts';
import { instantOrNull } from '../../model/wire/fields.ts';
import { reservationForecastReply } from '../../model/wire/forecasts.ts';
import { NoCapacity } from '../../scheduler/admission/admit.ts';
import { LimitExceeded } from '../../scheduler/admission/limits/refusal.ts';
import { adviseOnJob } from '../../scheduler/commands/job-refusal.ts';
import { NeverFits } from '../../scheduler/commands/jobs.ts';
import { type Advice, adviseOn, adviseOnLimit } from '../../scheduler/queries/advice/refusal.ts';
import type { Services } from '../services.ts';

type Refused = NoCapacity | NeverFits;

/** The refusal stands whatever becomes of the search for advice. */
async function unlessItFails<T>(c: Context, { logger }: Services, search: Promise<T>): Promise<T | null> {
  try {
    return await search;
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

function timesOf(advice: Pick<Advice, 'earliestStart' | 'latestEnd'> | null): Refusal['extras'] {
  return {
    earliestStart: instantOrNull(advice?.earliestStart),
    ...(advice?.latestEnd !== undefined && { latestEnd: instantOrNull(advice.latestEnd) }),
  };
}

/** Adds the cause and the times that would work to a refusal for lack of room, or by a limit. Other errors stay as they are. */
export async function withAdvice(c: Context, services: Services, error: unknown): Promise<unknown> {
  const { ledger } = services;
  const { signal } = c.req.raw;
  if (error instanceof LimitExceeded) {
    const advice = await unlessItFails(
      c,
      services,
      runInSlices(ledger, signal, (view) => adviseOnLimit(view, error)),
    );
    return new Refusal(error.code, advice?.detail ?? error.message, { ...error.extras, ...timesOf(advice) });
  }
  if (!(error instanceof NoCapacity || error instanceof NeverFits)) return error;
  const search =
    error instanceof NoCapacity
      ? runInSlices(ledger, signal, (view) => adviseOn(view, error))
      : ledger.read((view) => adviseOnJob(view, error));
  const advice = (await unlessItFails(c, services, search)) ?? noAdvice(error);
  const reservations = advice.reservations.map(reservationForecastReply);
  return new Refusal(error.code, advice.detail, { ...error.extras, reservations, ...timesOf(advice) });
}
