import { z } from 'zod';
import type { Feed } from '../feed.ts';
import { formatInstant } from '../instants.ts';
import * as field from './fields.ts';
import { accountName, displayName } from './names.ts';
import { pageFields } from './paging.ts';

export const feedRequest = z
  .strictObject({
    name: displayName.describe('What calendar apps call it.'),
    project: accountName.describe("Shows all of this project's leases, in place of your own."),
  })
  .partial();

export const feedQuery = z.strictObject({ user: accountName.optional(), ...pageFields });

export const feedSchema = z
  .object({
    id: z.string(),
    name: z.string().nullable(),
    project: z.string().nullable(),
    user: z.string().nullable(),
    tokenId: z
      .string()
      .nullable()
      .describe(
        "The token that it stops with. Null for a sign-in at an issuer, and for the site's own token.",
      ),
    createdAt: field.instantReply,
    version: z.int(),
  })
  .meta({ id: 'Feed' });

export const newFeedSchema = feedSchema.extend({
  url: z
    .string()
    .optional()
    .describe('The secret address. It is shown once: a repeated request leaves it out.'),
});

export type FeedRequest = z.input<typeof feedRequest>;
export type FeedQuery = z.input<typeof feedQuery>;
export type FeedReply = z.infer<typeof feedSchema>;
export type NewFeedReply = z.infer<typeof newFeedSchema>;

export function feedReply({ id, name, project, user, token, createdAt, version }: Feed): FeedReply {
  return { id, name, project, user, tokenId: token, createdAt: formatInstant(createdAt), version };
}
