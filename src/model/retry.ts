/** A window as a record stores it. An `end` of null is never. */
interface StoredWindow {
  readonly start: number;
  readonly end: number | null;
}

/**
 * Says when an entry, or a lease with `moveUp`, must be tried again. Each is tried anyway when counting shows
 * that freed capacity may be enough for it, so most have no `Retry`.
 */
export interface Retry {
  /** The time at which the clock alone may let it through. */
  readonly at: number | null;
  /**
   * What else may help it within a window:
   * - `site`: anything that is freed, because counting could not show why it failed.
   * - `project`: what its project gives up, because it is over a cap or a budget.
   * - `limits`: only a change of the limits.
   */
  readonly watch: (StoredWindow & { readonly scope: 'site' | 'project' | 'limits' }) | null;
  /** Set on the one record at which a review of the waitlist ran out of steps. The tick goes on from there. */
  readonly resume: (StoredWindow & { readonly since: number; readonly hasLimitsChanged: boolean }) | null;
}

/** Returns a `Retry` with some fields changed, or null if nothing is left of it. */
export function retryWith(retry: Retry | null, fields: Partial<Retry>): Retry | null {
  const next = { at: null, watch: null, resume: null, ...retry, ...fields };
  return next.at === null && !next.watch && !next.resume ? null : next;
}

/** Returns the time at which the tick must try a record again, or `Infinity`. */
export function retryTimeOf(retry: Retry | null): number {
  return Math.min(retry?.at ?? Infinity, retry?.resume?.since ?? Infinity);
}
