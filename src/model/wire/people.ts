import { z } from 'zod';
import { type Identity, type Project, ROLES, type User } from '../people.ts';
import { listOf, mapOf } from './collections.ts';
import * as field from './fields.ts';
import { limitReply, limitSchema, limitsRequest } from './limits.ts';
import { accountName } from './names.ts';

const role = z.enum(ROLES);

/** A key ends up in an `authorized_keys` file, so it must be one line with no options before its type. */
const sshKey = field.text
  .trim()
  .regex(
    /^(?:ssh|ecdsa|sk)-[\w@.-]+ +[A-Za-z0-9+/]+=*(?: [^\p{Cc}]*)?$/u,
    'expected one public key on one line, such as "ssh-ed25519 AAAA… you@laptop"',
  );

const login = z
  .string()
  .regex(/^\w[\w.@-]{0,63}$/, 'a login has up to 64 letters, digits and _ . @ -, such as "ada"')
  .nullable();

const email = field.text
  .regex(/^[^\s@]+@[^\s@]+$/, 'expected an address such as "ada@example.org"')
  .nullable();

/** Mail would refuse a list of addresses or a display name, so an address that people set takes neither. */
const mailbox = field.text
  .regex(
    /^[^\s\p{C}@<>()[\],;:"\\]{1,64}@[^\s\p{C}@<>()[\],;:"\\]{1,253}$/u,
    'expected one address such as "ada@example.org"',
  )
  .nullable();

const userFields = z
  .strictObject({
    projects: mapOf(accountName, role, 'projectsPerUser').describe('Their role in each project.'),
    admin: z.boolean(),
    email,
    noticeEmail: mailbox.describe(
      'Where their notices go, in place of `email`. It gets no sign-in links. Left out, it stays as it is.',
    ),
    timeZone: field.timeZone
      .nullable()
      .describe('The IANA zone of the times in their mail. Left out, it stays as it is.'),
    login: login.describe('Their account on the machines.'),
    sshKeys: listOf(sshKey, 'sshKeys'),
    disabled: z.boolean().describe('Stops their tokens and releases what they hold.'),
  })
  .partial();

export const projectRequest = z.strictObject({
  limits: limitsRequest
    .nullish()
    .describe('All of them, in place of those that it has. They take back nothing that is booked.'),
  login: login
    .optional()
    .describe("The account on the machines for its programs' jobs and leases. Left out, it stays as it is."),
  email: mailbox
    .optional()
    .describe('Where the notices go of what no person holds. Leads may set it. Left out, it stays as it is.'),
});

export const userRequest = userFields;

export const userPatch = userFields.extend({
  projects: mapOf(accountName, role.nullable(), 'projectsPerUser')
    .optional()
    .describe('Merged into their roles. Null removes them from a project.'),
  identity: z
    .strictObject({ issuer: field.text.min(1), subject: field.text.min(1) })
    .nullable()
    .optional()
    .describe('Binds them to a person at an identity provider. Null unbinds them.'),
});

export const projectSchema = z
  .object({
    name: z.string(),
    limits: z.array(limitSchema),
    login: z.string().nullable(),
    email: z.string().nullable(),
    version: z.int(),
  })
  .meta({ id: 'Project' });

export const userSchema = z
  .object({
    name: z.string(),
    projects: z.record(z.string(), role),
    admin: z.boolean(),
    email: z.string().nullable(),
    noticeEmail: z.string().nullable(),
    timeZone: z.string().nullable(),
    login: z.string().nullable(),
    sshKeys: z.array(z.string()).readonly(),
    disabled: z.boolean(),
    identity: z
      .object({
        issuer: z.string(),
        subject: z.string(),
        projects: z.record(z.string(), role),
        admin: z.boolean(),
        trustedUntil: field.instantReply
          .nullable()
          .describe('When their tokens stop, unless they sign in again.'),
      })
      .optional()
      .describe('Who they are at an identity provider, and the roles that it adds to those above.'),
    version: z.int(),
  })
  .meta({ id: 'User' });

export const memberSchema = z
  .object({ name: z.string(), role, email: z.string().nullable().optional().describe('Only for its leads.') })
  .meta({ id: 'Member' });

export const meSchema = z
  .object({
    actor: z.string().describe('Your name in events.'),
    user: z.string().nullable().describe("Null for a program's token."),
    admin: z.boolean(),
    projects: z.record(z.string(), role),
    driver: z.string().optional().describe("For a driver's token: its name."),
  })
  .meta({ id: 'Me' });

export type ProjectRequest = z.input<typeof projectRequest>;
export type UserRequest = z.input<typeof userRequest>;
export type UserPatchRequest = z.input<typeof userPatch>;
export type ProjectReply = z.infer<typeof projectSchema>;
export type UserReply = z.infer<typeof userSchema>;
export type MemberReply = z.infer<typeof memberSchema>;
export type MeReply = z.infer<typeof meSchema>;

export function projectReply({ name, limits, login, email, version }: Project): ProjectReply {
  return { name, limits: limits.map(limitReply), login, email, version };
}

function identityReply({ issuer, subject, projects, admin, trustedUntil }: Identity): UserReply['identity'] {
  return { issuer, subject, projects, admin, trustedUntil: field.instantOrNull(trustedUntil) };
}

export function userReply(user: User): UserReply {
  const { name, projects, admin, email, noticeEmail, timeZone, login, sshKeys, disabled, version } = user;
  const bound = user.identity && { identity: identityReply(user.identity) };
  return { name, projects, admin, email, noticeEmail, timeZone, login, sshKeys, disabled, ...bound, version };
}
