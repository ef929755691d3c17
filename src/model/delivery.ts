import type { EventType } from './event-types.ts';
import type { Holding } from './holding.ts';
import type { StatusKind } from './notice.ts';
import type { Caller } from './people.ts';

/** A request to post events to a URL. It gets the events that come after its `serial`. */
export interface Subscription extends Omit<Holding, 'labels' | 'renewWithinSeconds' | 'renewBy'> {
  readonly url: string;
  /** The event types to send. Null means all of them. */
  readonly types: readonly EventType[] | null;
  /** A selector of the providers that an event must involve. */
  readonly where: string | null;
  /** Whether the subscription gets every project's events. Only an administrator's may. */
  readonly allProjects: boolean;
  /** The secret is stored unhashed, because each delivery is signed with it. */
  readonly secret: string;
}

/** Returns the caller whose rights decide which events a subscription gets. */
export function audienceOf({ id, user, project, allProjects }: Subscription): Caller {
  return { actor: id, user, admin: allProjects, projects: { [project]: 'reader' } };
}

/**
 * How far one receiver has got along the change log. A cursor is only in its table, never in the change log
 * or in memory.
 */
export interface Cursor {
  readonly name: string;
  /** The version is 0 until the cursor is first stored. */
  readonly version: number;
  /** Every change up to this one was delivered, or was not for this receiver. */
  readonly position: number;
  /** The process that is delivering. */
  readonly claimant: string | null;
  /**
   * No other process delivers before this time. It is when the claimant's lock expires, or else when the next
   * try is due.
   */
  readonly dueAt: number | null;
  /** The tries that have failed since the last success. */
  readonly failures: number;
  /** With `isFinal`, the receiver has asked for no more events. */
  readonly lastError: { readonly time: number; readonly message: string; readonly isFinal?: true } | null;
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

export type LetterKind = StatusKind | 'happenings';

/**
 * The mail that one addressee is owed: about one kind of status of one lease, or about all that has happened. Its
 * text is written when it is sent. Like a cursor, it is only in its table.
 */
export interface Letter {
  /** It is empty for happenings. */
  readonly lease: string;
  readonly kind: LetterKind;
  /** The addressee, as in `Notice.to`. */
  readonly user: string;
  /** The notices up to this change are not owed. */
  readonly sentThrough: number;
  /** The sequence number of the latest event that called for this email. */
  readonly seq: number;
  readonly time: number;
  /**
   * A summary that tells this news from other news of its kind, such as the lease's end or its broken
   * providers.
   */
  readonly gist: string | null;
  /**
   * The time of the next try, or when the lock of the sending process expires. It is null if there is nothing
   * to send.
   */
  readonly dueAt: number | null;
  /** Later news is not sent before this time. */
  readonly quietUntil: number | null;
  /** The tries that have failed since the last one that was settled. */
  readonly failures: number;
  /** Why the last try failed, if it did. */
  readonly lastError: string | null;
}
