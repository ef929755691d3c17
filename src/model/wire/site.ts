import { z } from 'zod';
import { BOUNDS, type ConcurrencyLimits, type Policy } from '../bounds.ts';
import { isoDuration } from '../time/durations.ts';
import { durationReply } from './fields.ts';

type Bound =
  keyof typeof BOUNDS | keyof ConcurrencyLimits | 'noticeSeconds' | 'minRunSeconds' | 'auditAgeSeconds';

/**
 * The reply of `GET /bounds`. Counts are numbers. Lengths of time are ISO 8601 durations, each under the name
 * of the field that it bounds.
 */
export type BoundsReply = {
  [K in Bound as K extends `${infer Name}Seconds` ? Name : K]: K extends `${string}Seconds` ? string : number;
} & Partial<Record<'requestsPerMinute' | 'failedSignInsPerMinute' | 'liveLeases', number>>;

export const boundsSchema = z.record(z.string(), z.union([z.int(), durationReply]));

export function boundsReply(policy: Policy): BoundsReply {
  const { requestsPerMinute, failedSignInsPerMinute, maxLiveLeases } = policy;
  const bounds = {
    ...BOUNDS,
    ...policy.concurrency,
    noticeSeconds: policy.maxNoticeSeconds,
    minRunSeconds: policy.maxMinRunSeconds,
    auditAgeSeconds: policy.keepAuditSeconds,
    ...(requestsPerMinute !== null && { requestsPerMinute }),
    ...(failedSignInsPerMinute !== null && { failedSignInsPerMinute }),
    ...(maxLiveLeases !== null && { liveLeases: maxLiveLeases }),
  };
  return Object.fromEntries(
    Object.entries(bounds).map(([name, most]) =>
      name.endsWith('Seconds') ? [name.replace(/Seconds$/, ''), isoDuration(most)] : [name, most],
    ),
  ) as BoundsReply;
}

/** The reply of `GET /check`. */
export const checkSchema = z.object({
  ok: z.boolean().describe('Whether nothing was found.'),
  findings: z.array(
    z.object({ promise: z.int().describe('The number of the broken promise.'), detail: z.string() }),
  ),
});

export type CheckReply = z.infer<typeof checkSchema>;
