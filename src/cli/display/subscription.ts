import type { Subscription } from '../../client/index.ts';
import type { Clock } from '../../terminal/clock.ts';
import { type Column, fields } from '../../terminal/output.ts';
import { counted } from '../../terminal/text.ts';
import { shortId } from './title.ts';

function standing({ delivery: { failures, backlog } }: Subscription): string {
  if (failures > 0) return 'failing';
  return backlog > 0 ? 'delivering' : 'up to date';
}

export const SUBSCRIPTION_COLUMNS: readonly Column<Subscription>[] = [
  { title: 'ID', cell: ({ id }) => shortId(id) },
  { title: 'NAME', cell: ({ name }) => name ?? '', optional: true },
  { title: 'PROJECT', cell: ({ project }) => project },
  { title: 'STATUS', cell: standing },
  { title: 'BACKLOG', cell: ({ delivery }) => String(delivery.backlog), align: 'right' },
  { title: 'URL', cell: ({ url }) => url },
];

export function subscriptionDetails(subscription: Subscription, clock: Clock): string[] {
  const { position, backlog, deliveredAt, failures, lastError, nextTry, missed } = subscription.delivery;
  return fields([
    ['Subscription', subscription.id],
    ['Name', subscription.name],
    ['URL', subscription.url],
    ['Project', subscription.project + (subscription.allProjects ? ', with every project’s events' : '')],
    ['User', subscription.user],
    ['Types', subscription.types?.join(', ') ?? 'all'],
    ['Where', subscription.where],
    ['Created', clock.described(subscription.createdAt)],
    ['Status', standing(subscription) + (failures > 0 ? `, ${counted(failures, 'time')} in a row` : '')],
    ['Position', `event ${position}`],
    ['Backlog', counted(backlog, 'event')],
    ['Last delivery', deliveredAt === null ? 'none yet' : clock.described(deliveredAt)],
    ['Last error', lastError && `${lastError.message} (${clock.withZone(lastError.time)})`],
    ['Next try', nextTry && clock.described(nextTry)],
    ['Missed', missed && `any events from ${missed.after + 1} to ${missed.through}, which were pruned first`],
  ]);
}
