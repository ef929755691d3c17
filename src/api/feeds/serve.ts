import type { Context } from 'hono';
import { openFeed } from '../../scheduler/commands/feeds.ts';
import { presenting, siteHashOf } from '../auth.ts';
import { siteUrl } from '../http/url.ts';
import { hashSecret } from '../secrets.ts';
import type { Services } from '../services.ts';
import { calendarText } from './calendar.ts';
import { leasesOf } from './leases.ts';

/** Answers a calendar app, whose only credential is the secret in the path. */
export async function serveFeed(c: Context, services: Services): Promise<Response> {
  const { ledger, adminToken, publicUrl, version } = services;
  const secret = (c.req.param('file') ?? '').replace(/\.ics$/, '');
  const { hash, seal } = presenting(secret, siteHashOf(adminToken));
  // Wrapped, so that the ledger does not wait for the queries that `leasesOf` sends it.
  const { feed, found } = await ledger.read((view) => {
    const { feed, owner } = openFeed(view, hash, seal());
    return { feed, found: leasesOf(ledger, view, feed, owner) };
  });
  const leases = await found;
  const site = siteUrl(c.req.url, publicUrl);
  const parts = leases.map((lease) => [
    lease.id,
    lease.version,
    lease.reservations.map(({ count }) => count),
  ]);
  const etag = `"${hashSecret(JSON.stringify([version, site, feed.id, parts])).slice(0, 32)}"`;
  const headers = { etag, 'cache-control': 'private, no-cache', 'x-robots-tag': 'noindex' };
  if (c.req.header('if-none-match')?.includes(etag)) return c.body(null, 304, headers);
  return c.body(calendarText(feed, leases, site), 200, {
    ...headers,
    'content-type': 'text/calendar; charset=utf-8',
    'x-content-type-options': 'nosniff',
  });
}
