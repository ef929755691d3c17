import { joinRoles } from '../../model/people.ts';
import { Refusal } from '../../model/refusal.ts';
import { userRequest } from '../../model/wire/people.ts';
import type { Outsider } from '../../scheduler/commands/people/outsiders.ts';
import type { OidcSettings } from './settings.ts';

export type Claims = Readonly<Record<string, unknown>>;

/** OpenID Connect allows a subject this many characters. */
const LONGEST_TEXT = 255;

function textOf(claim: unknown): string | undefined {
  const isText = typeof claim === 'string' && /^\P{Cc}+$/u.test(claim) && claim.isWellFormed();
  return isText && claim.length <= LONGEST_TEXT ? claim : undefined;
}

function inside(holder: unknown, key: string): unknown {
  const isThere = typeof holder === 'object' && holder !== null && Object.hasOwn(holder, key);
  return isThere ? Reflect.get(holder, key) : undefined;
}

/** A claim by its whole name, which may be a URL, or else by a path such as `realm_access.roles`. */
export function claimAt(claims: Claims, name: string): unknown {
  return inside(claims, name) ?? name.split('.').reduce(inside, claims);
}

function emailOf({ email, email_verified }: Claims): string | null {
  if (String(email_verified) === 'false') return null;
  return userRequest.safeParse({ email: textOf(email) }).data?.email ?? null;
}

/** The person that a checked token describes. One with no groups claim is in no group. */
export function outsiderOf(claims: Claims, settings: OidcSettings, trustSeconds: number): Outsider {
  const subject = textOf(claims.sub);
  if (subject === undefined)
    throw new Refusal('unauthenticated', 'This token names no subject; sign in as a person');
  const groups = [claimAt(claims, settings.groupsClaim)].flat();
  const email = emailOf(claims);
  const issuedAt = Math.floor(Number(claims.iat));
  return {
    ...joinRoles(settings.groupRules.filter(({ group }) => groups.includes(group))),
    issuer: String(claims.iss),
    subject,
    issuedAt,
    trustedUntil: issuedAt + trustSeconds,
    name: textOf(claims.preferred_username) ?? email?.split('@')[0] ?? subject,
    email,
  };
}
