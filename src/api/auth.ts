import type { Ledger } from '../ledger/ledger.ts';
import type { Caller } from '../model/people.ts';
import { Refusal } from '../model/refusal.ts';
import { openInvite } from '../scheduler/access/invites.ts';
import { bearerOf, type PresentedSecret } from '../scheduler/commands/people/sessions.ts';
import type { View } from '../scheduler/state/draft.ts';
import { hashSecret, isOwnSecret, sealOf } from './secrets.ts';

const BEARER = /^Bearer +(\S.*)$/i;

/**
 * A token that has just been checked. It may be revoked at any moment, so each read or write checks it again.
 */
export interface Credential {
  /** The hash of the token. For a session that was made from a token, this is the hash of that token. */
  readonly tokenHash: string;
  /** The caller at the time of the check. It may be out of date, so never grant a right by it. */
  readonly cachedCaller: Caller;
  /** Returns the caller as of a view. Throws if the token no longer works. */
  readonly callerIn: (view: View) => Caller;
}

type Authenticate = (authorization: string | undefined) => Promise<Credential>;

/**
 * Checks one kind of token that Leasehold did not make. Returns undefined if the secret is not of that kind.
 */
export type Recogniser = (secret: string) => Promise<Credential> | undefined;

export function bearerSecret(authorization: string | undefined): string {
  const secret = BEARER.exec(authorization ?? '')?.[1];
  if (secret !== undefined) return secret;
  throw new Refusal('unauthenticated', 'Send your token in the header "Authorization: Bearer TOKEN"');
}

export function siteHashOf(adminToken: string | undefined): string | undefined {
  return adminToken ? hashSecret(adminToken.trim()) : undefined;
}

export function presentedSecret(secret: string, siteHash: string | undefined): PresentedSecret {
  return { hash: hashSecret(secret), siteHash, seal: () => sealOf(secret, siteHash ?? '') };
}

/**
 * Returns a function that refuses an unknown caller before the request is read. It looks for the token in
 * this order:
 * - In memory, which costs no round trip. The read or write that follows calls `callerIn` again.
 * - With the `recognisers`, because the token may be an external identity provider's.
 * - In the database, because another process may just have made the token.
 */
export function authenticator(
  ledger: Ledger,
  adminToken: string | undefined,
  recognisers: readonly Recogniser[] = [],
): Authenticate {
  // Hashes are compared, so the time that it takes tells nothing about the secret.
  const siteHash = siteHashOf(adminToken);
  return async (authorization) => {
    const secret = bearerSecret(authorization);
    const presented = presentedSecret(secret, siteHash);
    const callerIn = (view: View): Caller => bearerOf(view, presented).caller;
    const credentialIn = (view: View): Credential => {
      const { tokenHash, caller } = bearerOf(view, presented);
      return { tokenHash, callerIn, cachedCaller: caller };
    };
    try {
      return credentialIn(ledger.peek());
    } catch {
      for (const recognise of isOwnSecret(secret) ? [] : recognisers) {
        const credential = recognise(secret);
        if (credential) return credential;
      }
      return ledger.read(credentialIn);
    }
  };
}

/** Checks an invite's secret. Its holder has no role anywhere until they accept the invite. */
export async function inviteeCredential(ledger: Ledger, authorization = ''): Promise<Credential> {
  const secret = /^Bearer +(\S+)$/i.exec(authorization)?.[1];
  if (secret === undefined) {
    throw new Refusal('unauthenticated', 'Send what follows # in the link as "Authorization: Bearer SECRET"');
  }
  const tokenHash = hashSecret(secret);
  const callerIn = (view: View): Caller => ({
    actor: `invite:${openInvite(view, tokenHash).id}`,
    user: null,
    admin: false,
    projects: {},
  });
  return { tokenHash, callerIn, cachedCaller: await ledger.read(callerIn) };
}

/** Returns the refusal for a driver's token on a route that is not for drivers. */
export function notForDrivers(): Refusal {
  return new Refusal(
    'forbidden',
    "A driver's token reaches only its own grants and providers; use another token",
  );
}
