import type { EventType } from './change.ts';
import type { Holding } from './holding.ts';
import type { Caller } from './people.ts';

/** A standing order to send events to a URL. It gets those after its `serial`. */
export interface Subscription extends Omit<Holding, 'labels' | 'renewWithinSeconds' | 'renewBy'> {
  readonly url: string;
  /** Null for all. */
  readonly types: readonly EventType[] | null;
  /** A selector of the providers that an event must involve. */
  readonly where: string | null;
  /** An administrator's, which gets every project's events. */
  readonly allProjects: boolean;
  /** Kept as it is, since each delivery is signed with it. */
  readonly secret: string;
}

/** Whose eyes a subscription sees events with. */
export function audienceOf({ id, user, project, allProjects }: Subscription): Caller {
  return { actor: id, user, admin: allProjects, projects: { [project]: 'reader' } };
}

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

export type LetterKind = 'ready' | 'ending' | 'idle' | 'degraded';

/** One kind of news of one lease, for one person. Its text is written when it is sent. It is bookkeeping, as a cursor is. */
export interface Letter {
  readonly lease: string;
  readonly kind: LetterKind;
  readonly user: string;
  /** Of the latest event that called for it. */
  readonly seq: number;
  readonly time: number;
  /** Tells this news from other news of its kind: an end, or the providers that are broken. */
  readonly gist: string | null;
  /** When it is to be tried, or when the claim of the process that is sending it lapses. Null if nothing is owed. */
  readonly dueAt: number | null;
  /** Later news waits until then. */
  readonly quietUntil: number | null;
  /** The tries that have failed since the last one that was settled. */
  readonly failures: number;
  /** Why the last try failed, if it did. */
  readonly lastError: string | null;
}
