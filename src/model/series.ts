import type { Holding } from './holding.ts';

export const SERIES_STATUSES = ['ongoing', 'ended', 'cancelled'] as const;

export type SeriesStatus = (typeof SERIES_STATUSES)[number];

/** One window that a rule gives. */
export interface Occurrence {
  readonly start: number;
  readonly end: number;
}

/** Leases that were booked together by one rule. It ends when the last of them is over. */
export interface Series extends Omit<Holding, 'renewWithinSeconds' | 'renewBy'> {
  readonly status: SeriesStatus;
  /** The RRULE as it was given. It is expanded once, at booking. */
  readonly repeat: string;
  readonly timeZone: string;
  /** How many leases were booked. */
  readonly booked: number;
  readonly skipped: readonly Occurrence[];
}
