import { z } from 'zod';
import { BOUNDS } from '../bounds.ts';
import { formatDuration, parseDuration } from '../durations.ts';
import { formatInstant, type Moment, parseMoment } from '../instants.ts';
import { ROLES, type Token } from '../people.ts';
import { ParseError } from '../refusal.ts';
import * as field from './fields.ts';
import { accountName, displayName } from './names.ts';
import { pageFields } from './paging.ts';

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
