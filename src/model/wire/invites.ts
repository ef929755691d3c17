import { z } from 'zod';
import { formatInstant } from '../instants.ts';
import type { Invite } from '../invite.ts';
import { ROLES } from '../people.ts';
import * as field from './fields.ts';
import { accountName } from './names.ts';
import { userRequest } from './people.ts';
import { parseExpiry } from './tokens.ts';

export const inviteRequest = userRequest
  .pick({ projects: true, admin: true, login: true })
  .extend({
    user: accountName.describe(
      'The name that they will have. Only an administrator may name one that exists.',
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
