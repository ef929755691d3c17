import { SUBSCRIPTION_CURSOR, type Subscription } from '../../model/delivery.ts';
import type { Feed } from '../feed.ts';

/** Where in the log a subscription's events come from. */
export function sourceOf(subscription: Subscription): Pick<Feed, 'name' | 'start' | 'filter'> {
  const { id, serial, project, allProjects, types } = subscription;
  return {
    name: SUBSCRIPTION_CURSOR + id,
    start: serial,
    filter: { projects: allProjects ? null : [project], types: types ?? undefined },
  };
}
