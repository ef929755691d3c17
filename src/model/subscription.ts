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
