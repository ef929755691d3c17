import type { Feed } from '../../client/index.ts';
import type { Clock } from '../../terminal/clock.ts';
import { type Column, fields } from '../../terminal/output.ts';
import { shortId } from './title.ts';

function ownerText({ user, tokenId }: Feed): string {
  return user ?? (tokenId === null ? "the site's token" : `token ${shortId(tokenId)}`);
}

function scopeText({ project }: Feed): string {
  return project === null ? "its owner's leases" : `all leases of ${project}`;
}

export function feedColumns(clock: Clock): Column<Feed>[] {
  return [
    { title: 'ID', cell: ({ id }) => shortId(id) },
    { title: 'NAME', cell: ({ name }) => name ?? '' },
    { title: 'OWNER', cell: ownerText },
    { title: 'SHOWS', cell: scopeText },
    { title: clock.titled('CREATED'), cell: ({ createdAt }) => clock.local(createdAt) },
  ];
}

export function feedDetails(feed: Feed, clock: Clock): string[] {
  return fields([
    ['Feed', feed.id],
    ['Name', feed.name],
    ['Owner', ownerText(feed)],
    ['Shows', scopeText(feed)],
    ['Stops with', feed.tokenId && `token ${shortId(feed.tokenId)}`],
    ['Created', clock.described(feed.createdAt)],
  ]);
}
