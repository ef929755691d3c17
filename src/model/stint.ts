import type { Holdable } from './limit.ts';

/** A stretch of the past in which a lease held the same allocations. It is written once that stretch is over. */
export interface Stint {
  readonly id: string;
  readonly serial: number;
  readonly kind: 'leased';
  /** The id of the lease. */
  readonly holder: string;
  readonly project: string;
  readonly user: string | null;
  readonly start: number;
  readonly end: number;
  readonly allocations: readonly Holdable[];
  /** It stays in memory until then, for its project's budgets. After that it is only in its table. */
  readonly keepUntil: number | null;
}
