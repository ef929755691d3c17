import type { Command } from 'commander';
import type { Feed, FeedRequest } from '../../client/index.ts';
import type { Clock } from '../../terminal/clock.ts';
import { flag } from '../../terminal/flags.ts';
import { type Column, fields } from '../../terminal/output.ts';
import type { Terminal } from '../../terminal/terminal.ts';
import { addGroup, commandAdder } from '../command-tree.ts';
import { shortId, titleOf } from '../display/values.ts';
import { findFeed } from '../lookup.ts';
import { createWithSecret, printList, type Session } from '../session.ts';

export function addFeedsCommand(program: Command, terminal: Terminal): void {
  const description = 'see your leases in a calendar app';
  const add = commandAdder(addGroup(program, 'feeds', description, 'leasehold feeds create'), terminal);
  add({
    usage: 'list',
    aliases: ['ls'],
    description: 'list your feeds, or as an administrator all',
    examples: ['leasehold feeds list'],
    run: list,
  });
  add({
    usage: 'show <feed>',
    description: 'show a feed, by its name or the start of its id',
    examples: ['leasehold feeds show phone'],
    run: show,
  });
  add({
    usage: 'create',
    aliases: ['add'],
    description: 'make an iCalendar address to subscribe to; it is printed once',
    flags: [
      flag('--name <name>', 'what calendar apps call it'),
      flag('-p, --project <project>', "show all of this project's leases (default: your own)"),
    ],
    examples: ['leasehold feeds create --name phone', 'leasehold feeds create --project vision'],
    run: create,
  });
  add({
    usage: 'revoke <feed>',
    aliases: ['rm', 'remove'],
    description: 'stop an address from working, at once',
    examples: ['leasehold feeds revoke phone'],
    run: revoke,
  });
}

async function list(session: Session): Promise<void> {
  const whenEmpty = 'No feeds. "leasehold feeds create" makes one.';
  await printList(session, session.client.feeds.all(), () => feedColumns(session.clock), whenEmpty);
}

async function show(session: Session, key: string): Promise<void> {
  const feed = await findFeed(session, key);
  session.print(feed, () => feedDetails(feed, session.clock));
}

async function create({ client, print, hint }: Session, { name, project }: FeedRequest): Promise<void> {
  const feed = await createWithSecret(client.feeds, { name, project }, 'url');
  hint(
    'Subscribe to this address in your calendar app. Whoever has it can read it, and it is shown only now:',
  );
  print(feed, () => feed.url ?? '');
}

async function revoke(session: Session, key: string): Promise<void> {
  const feed = await session.client.feeds.delete((await findFeed(session, key)).id);
  session.print(feed, () => `Revoked the feed ${titleOf(feed)}.`);
}

function ownerText({ user, tokenId }: Feed): string {
  return user ?? (tokenId === null ? "the site's token" : `token ${shortId(tokenId)}`);
}

function scopeText({ project }: Feed): string {
  return project === null ? "its owner's leases" : `all leases of ${project}`;
}

function feedColumns(clock: Clock): Column<Feed>[] {
  return [
    { title: 'ID', cell: ({ id }) => shortId(id) },
    { title: 'NAME', cell: ({ name }) => name ?? '' },
    { title: 'OWNER', cell: ownerText },
    { title: 'SHOWS', cell: scopeText },
    { title: clock.columnTitle('CREATED'), cell: ({ createdAt }) => clock.local(createdAt) },
  ];
}

function feedDetails(feed: Feed, clock: Clock): string[] {
  return fields([
    ['Feed', feed.id],
    ['Name', feed.name],
    ['Owner', ownerText(feed)],
    ['Shows', scopeText(feed)],
    ['Stops with', feed.tokenId && `token ${shortId(feed.tokenId)}`],
    ['Created', clock.withDistance(feed.createdAt)],
  ]);
}
