import { BOUNDS } from '../../model/bounds.ts';
import type { Subscription } from '../../model/delivery.ts';
import { ADMIN_PROJECT, type Caller, rolesOf, type User } from '../../model/people.ts';
import { invalid } from '../../model/refusal.ts';
import { projectToActIn, requireChangeable } from '../access/rights.ts';
import type { Draft, View } from '../state/draft.ts';

type SubscriptionInput = Pick<Subscription, 'url' | 'secret'> &
  Partial<Pick<Subscription, 'project' | 'name' | 'types' | 'where'>>;

function subscriptionsIn({ state }: View): Subscription[] {
  return [...state.records.subscriptions.values()];
}

export function createSubscription(draft: Draft, caller: Caller, input: SubscriptionInput): Subscription {
  const project = projectToActIn(draft, caller, input.project);
  const most = BOUNDS.subscriptionsPerProject;
  if (subscriptionsIn(draft).filter((other) => other.project === project).length >= most)
    throw invalid('project', `it may have ${most} subscriptions (subscriptionsPerProject); remove some`);
  return draft.put('subscriptions', {
    id: draft.newId(),
    version: 1,
    serial: draft.nextSeq,
    name: input.name ?? null,
    project,
    user: caller.user,
    byProgram: caller.user === null && !caller.admin,
    createdAt: draft.now,
    url: input.url,
    types: input.types ?? null,
    where: input.where?.trim() || null,
    allProjects: caller.admin && project === ADMIN_PROJECT,
    secret: input.secret,
  });
}

export function deleteSubscription(draft: Draft, caller: Caller, id: string): Subscription {
  const subscription = requireChangeable(
    caller,
    'subscription',
    id,
    draft.state.records.subscriptions.get(id),
  );
  draft.remove('subscriptions', subscription);
  return subscription;
}

export function removeSubscriptions(draft: Draft, isRemoved: (subscription: Subscription) => boolean): void {
  for (const subscription of subscriptionsIn(draft).filter(isRemoved))
    draft.remove('subscriptions', subscription);
}

/** Whether a user may still see every event that a subscription gets. */
export function mayKeepSubscription(user: User, { project, allProjects }: Subscription): boolean {
  const { admin, projects } = rolesOf(user);
  return !user.disabled && (admin || (!allProjects && Object.hasOwn(projects, project)));
}
