/** How far one receiver has got along the change log. It is bookkeeping: no change, and no part of memory. */
export interface Cursor {
  readonly name: string;
  /** 0 until it is first stored. */
  readonly version: number;
  /** Every change up to this one was delivered, or was not for this receiver. */
  readonly position: number;
  /** The process that is delivering. */
  readonly claimant: string | null;
  /** Nobody else delivers before this: when the claim expires, or else when the next try is due. */
  readonly dueAt: number | null;
  /** The tries that have failed since the last success. */
  readonly failures: number;
  readonly lastError: { readonly time: number; readonly message: string } | null;
  readonly deliveredAt: number | null;
  /** The latest stretch of the log that was pruned before this cursor had passed it. */
  readonly missed: { readonly time: number; readonly after: number; readonly through: number } | null;
}

export const SUBSCRIPTION_CURSOR = 'subscription:';

export function newCursor(name: string, position: number): Cursor {
  return {
    name,
    version: 0,
    position,
    claimant: null,
    dueAt: null,
    failures: 0,
    lastError: null,
    deliveredAt: null,
    missed: null,
  };
}
