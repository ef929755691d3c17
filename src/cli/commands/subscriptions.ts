import type { Command } from 'commander';
import type { EventType, Subscription, SubscriptionRequest } from '../../client/index.ts';
import type { Clock } from '../../terminal/clock.ts';
import { flag, whereFlag } from '../../terminal/flags.ts';
import { type Column, fields } from '../../terminal/output.ts';
import type { Terminal } from '../../terminal/terminal.ts';
import { counted } from '../../terminal/text.ts';
import { addGroup, commandAdder } from '../command-tree.ts';
import { shortId, titleOf } from '../display/values.ts';
import { findSubscription } from '../lookup.ts';
import { createWithSecret, printList, type Session } from '../session.ts';
import { typeFlag } from './events.ts';

interface SubscriptionFlags extends Pick<SubscriptionRequest, 'where' | 'name' | 'project'> {
  readonly type?: EventType[];
}

export function addSubscriptionsCommand(program: Command, terminal: Terminal): void {
  const example = 'leasehold subscriptions add https://example.org/hooks --type lease,job.reclaiming';
  const add = commandAdder(
    addGroup(program, 'subscriptions', 'send events to a URL, as webhooks', example),
    terminal,
  );
  add({
    usage: 'list',
    aliases: ['ls'],
    description: 'list subscriptions, without their secrets',
    flags: [flag('-p, --project <name>', 'only this project’s')],
    examples: ['leasehold subscriptions list'],
    run: list,
  });
  add({
    usage: 'show <subscription>',
    description: 'show a subscription, and how its deliveries are going',
    examples: ['leasehold subscriptions show chat'],
    run: show,
  });
  add({
    usage: 'add <url>',
    aliases: ['create'],
    description: 'post events to a URL from now on; the secret that signs them is printed once',
    flags: [
      typeFlag(),
      whereFlag('events that involve providers'),
      flag('--name <name>', 'a name to call it by in other commands'),
      flag('-p, --project <name>', 'whose events (default: your only project; for an administrator, all)'),
    ],
    examples: [
      example,
      'leasehold subscriptions add https://example.org/gpus --where model=A100 > secret.txt',
    ],
    run: create,
  });
  add({
    usage: 'remove <subscription>',
    aliases: ['rm'],
    description: 'stop a subscription, and drop what it has not been sent',
    examples: ['leasehold subscriptions remove chat'],
    run: remove,
  });
}

async function list(session: Session, { project }: SubscriptionFlags): Promise<void> {
  const whenEmpty = 'No subscriptions found. "leasehold subscriptions add URL" makes one.';
  await printList(
    session,
    session.client.subscriptions.all({ project }),
    () => SUBSCRIPTION_COLUMNS,
    whenEmpty,
  );
}

async function show(session: Session, key: string): Promise<void> {
  const subscription = await findSubscription(session, key);
  session.print(subscription, () => subscriptionDetails(subscription, session.clock));
}

async function create(
  { client, print, hint }: Session,
  url: string,
  flags: SubscriptionFlags,
): Promise<void> {
  const { type: types, where, name, project } = flags;
  const subscription = await createWithSecret(
    client.subscriptions,
    { url, types, where, name, project },
    'secret',
  );
  hint(`Subscription ${titleOf(subscription)} posts to ${subscription.url}. Its secret is shown only now:`);
  print(subscription, () => subscription.secret ?? '');
}

async function remove(session: Session, key: string): Promise<void> {
  const subscription = await session.client.subscriptions.delete((await findSubscription(session, key)).id);
  session.print(subscription, () => `Removed subscription ${titleOf(subscription)}.`);
}

function deliveryStatus({ delivery: { failures, backlog } }: Subscription): string {
  if (failures > 0) return 'failing';
  return backlog > 0 ? 'delivering' : 'up to date';
}

const SUBSCRIPTION_COLUMNS: readonly Column<Subscription>[] = [
  { title: 'ID', cell: ({ id }) => shortId(id) },
  { title: 'NAME', cell: ({ name }) => name ?? '', optional: true },
  { title: 'PROJECT', cell: ({ project }) => project },
  { title: 'STATUS', cell: deliveryStatus },
  { title: 'BACKLOG', cell: ({ delivery }) => String(delivery.backlog), align: 'right' },
  { title: 'URL', cell: ({ url }) => url },
];

function subscriptionDetails(subscription: Subscription, clock: Clock): string[] {
  const { position, backlog, deliveredAt, failures, lastError, nextTry, missed } = subscription.delivery;
  return fields([
    ['Subscription', subscription.id],
    ['Name', subscription.name],
    ['URL', subscription.url],
    ['Project', subscription.project + (subscription.allProjects ? ', with every project’s events' : '')],
    ['User', subscription.user],
    ['Types', subscription.types?.join(', ') ?? 'all'],
    ['Where', subscription.where],
    ['Created', clock.withDistance(subscription.createdAt)],
    [
      'Status',
      deliveryStatus(subscription) + (failures > 0 ? `, ${counted(failures, 'time')} in a row` : ''),
    ],
    ['Position', `event ${position}`],
    ['Backlog', counted(backlog, 'event')],
    ['Last delivery', deliveredAt === null ? 'none yet' : clock.withDistance(deliveredAt)],
    ['Last error', lastError && `${lastError.message} (${clock.withZone(lastError.time)})`],
    ['Next try', nextTry && clock.withDistance(nextTry)],
    ['Missed', missed && `any events from ${missed.after + 1} to ${missed.through}, which were pruned first`],
  ]);
}
