import type { Topic } from '../ledger/cursors.ts';
import type { EventFilter } from '../ledger/ledger.ts';
import type { Change } from '../model/change.ts';
import type { View } from '../scheduler/state/draft.ts';

/** One receiver of events, in order and at least once. Its progress is a cursor. */
export interface Feed {
  /** The name of its cursor. */
  readonly name: string;
  /** It gets the events after this change. */
  readonly start: number;
  /** What the database can choose for it. */
  readonly filter: Omit<EventFilter, 'driver'>;
  /** Those of the chosen events that it wants. */
  select(view: View, changes: readonly Change[]): readonly Change[];
  /** Whether it may still be sent anything. */
  isOpen(view: View): boolean;
  /** Rejects, with a message for its owner, unless the receiver took the event. It gives up when `signal` aborts. */
  send(change: Change, signal: AbortSignal): Promise<void>;
}

/** Whether a feed's filter lets through the events on a topic. */
export function follows({ filter: { types, projects } }: Feed, { type, project, isGrant }: Topic): boolean {
  if (types && !types.includes(type)) return false;
  return projects === null || (!isGrant && (project === null || projects.includes(project)));
}
