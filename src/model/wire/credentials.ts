import { z } from 'zod';
import { BOUNDS } from '../bounds.ts';
import type { Feed, Invite, Token } from '../credentials.ts';
import { ROLES } from '../people.ts';
import { ParseError } from '../refusal.ts';
import { formatDuration, parseDuration } from '../time/durations.ts';
import { formatInstant, type Moment, parseMoment } from '../time/instants.ts';
import * as field from './fields.ts';
import { accountName, displayName } from './names.ts';
import { pageFields } from './paging.ts';
import { type MeReply, userRequest } from './people.ts';

const role = z.enum([...ROLES, 'admin', 'driver']);

export function parseExpiry(text: string, timeZone: string | undefined): Moment | { afterSeconds: number } {
  if (/^(?:now$|\d{4}-)/.test(text)) return parseMoment(text, timeZone);
  const afterSeconds = parseDuration(text);
  if (afterSeconds <= BOUNDS.horizonSeconds) return { afterSeconds };
  throw new ParseError(`it may be at most ${formatDuration(BOUNDS.horizonSeconds)} (horizon), or left out`);
}

export const tokenRequest = z
  .strictObject({
    user: accountName.describe('For a person, who keeps their own roles. Default: yourself.'),
    project: accountName.describe('For a program, with `role`.'),
    role,
    driver: accountName.describe('With the role `driver`: its name.'),
    name: displayName,
    expires: z.string().meta({ description: 'A time, or a duration from now.', examples: ['90d'] }),
    timeZone: field.timeZone,
  })
  .partial()
  .transform(({ expires, timeZone, ...subject }, context) => ({
    ...subject,
    expires:
      expires === undefined
        ? undefined
        : field.attempt(context, ['expires'], () => parseExpiry(expires, timeZone)),
  }));

export const tokenQuery = z.strictObject({
  user: accountName.optional(),
  project: accountName.optional(),
  ...pageFields,
});

export const tokenSchema = z
  .object({
    id: z.string(),
    name: z.string().nullable(),
    user: z.string().nullable(),
    project: z.string().nullable(),
    role: role.nullable(),
    driver: z.string().nullable(),
    createdAt: field.instantReply,
    expires: field.instantReply.nullable(),
    version: z.int(),
  })
  .meta({ id: 'Token' });

export const newTokenSchema = tokenSchema.extend({
  token: z.string().optional().describe('The secret. It is shown once: a repeated request leaves it out.'),
});

export type TokenRequest = z.input<typeof tokenRequest>;
export type TokenQuery = z.input<typeof tokenQuery>;
export type TokenReply = z.infer<typeof tokenSchema>;
export type NewTokenReply = z.infer<typeof newTokenSchema>;

export function tokenReply({
  id,
  name,
  user,
  project,
  role,
  driver,
  createdAt,
  expiresAt,
  version,
}: Token): TokenReply {
  const expires = field.instantOrNull(expiresAt);
  return { id, name, user, project, role, driver, createdAt: formatInstant(createdAt), expires, version };
}

export const inviteRequest = userRequest
  .pick({ projects: true, admin: true, login: true })
  .extend({
    user: accountName.describe(
      'The name that they will have. For a user who exists, the invite is a sign-in link.',
    ),
    email: userRequest.shape.email.describe('Where notices go. A user who exists keeps what they have.'),
    expires: z
      .string()
      .optional()
      .meta({ description: 'A time, or a duration from now. Default `7d`.', examples: ['2d'] }),
    timeZone: field.timeZone.optional(),
  })
  .transform(({ expires, timeZone, ...terms }, context) => ({
    ...terms,
    expires:
      expires === undefined
        ? undefined
        : field.attempt(context, ['expires'], () => parseExpiry(expires, timeZone)),
  }));

export const mailInviteRequest = z.strictObject({
  secret: field.text.describe("The invite's secret, which the server does not keep."),
});

export const acceptInviteRequest = z.strictObject({
  token: z
    .string()
    .regex(/^lh_[\da-f]{64}$/, 'give lh_ and 64 random hexadecimal digits')
    .optional()
    .describe('The secret of the new token. Choose it yourself, and a lost reply cannot lock you out.'),
});

export const inviteSchema = z
  .object({
    id: z.string(),
    user: z.string(),
    newUser: z.boolean().describe('False if it signs in a user who exists, and adds to their roles.'),
    projects: z.record(z.string(), z.enum(ROLES)),
    admin: z.boolean(),
    login: z.string().nullable(),
    email: z.string().nullable(),
    invitedBy: z.string(),
    createdAt: field.instantReply,
    expires: field.instantReply,
    version: z.int(),
  })
  .meta({ id: 'Invite' });

export const newInviteSchema = inviteSchema.extend({
  secret: z
    .string()
    .optional()
    .describe('The link is `SERVER/invite#SECRET`. It is shown once: a repeated request leaves it out.'),
});

export type InviteRequest = z.input<typeof inviteRequest>;
export type InviteReply = z.infer<typeof inviteSchema>;
export type NewInviteReply = z.infer<typeof newInviteSchema>;

export function inviteReply(invite: Invite): InviteReply {
  const { id, user, isForNewUser, projects, admin, login, invitedBy, createdAt, expiresAt, version } = invite;
  return {
    id,
    user,
    newUser: isForNewUser,
    projects,
    admin,
    login,
    // The change log may hold an invite that was stored without it.
    email: invite.email ?? null,
    invitedBy,
    createdAt: formatInstant(createdAt),
    expires: formatInstant(expiresAt),
    version,
  };
}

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

export const mailLinkRequest = z.strictObject({ email: field.text.min(1) });

export const devicePollRequest = z.strictObject({ deviceCode: field.text.min(1) });

export interface DeviceCodeReply {
  /** The secret with which the command line polls. */
  readonly deviceCode: string;
  /** The code that the person confirms at `url`. */
  readonly userCode: string;
  readonly url: string;
  readonly expiresInSeconds: number;
  readonly intervalSeconds: number;
}

export type DeviceProgressReply =
  | { readonly status: 'waiting' | 'slow-down' }
  | { readonly status: 'done'; readonly token: string; readonly expires: string | null };

/** What the web page needs to know before it draws anything. */
export interface SessionReply {
  /** The signed-in caller, or null if the browser is signed out. */
  readonly me: MeReply | null;
  /**
   * The ids of the session's token and of the token that it was made from. Revoking either signs the browser
   * out.
   */
  readonly tokenIds: readonly string[];
  /** The site's clock. */
  readonly now: string;
  readonly hasIdentityProvider: boolean;
  /** Whether the site mails sign-in links. */
  readonly canMailLinks: boolean;
  /** Whether the person would need a token to sign in again, as neither mail nor an identity provider can help. */
  readonly needsTokenToReturn: boolean;
}

export interface NewLinkReply {
  /** The link is `SERVER/#SECRET`. */
  readonly secret: string;
  readonly expires: string;
}
