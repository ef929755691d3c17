import type { Ledger } from '../ledger/ledger.ts';
import type { Caller } from '../model/people.ts';
import { Refusal } from '../model/refusal.ts';
import { openInvite } from '../scheduler/access/invites.ts';
import { bearerOf, type PresentedSecret } from '../scheduler/commands/people/sessions.ts';
import type { View } from '../scheduler/state/draft.ts';
import { hashSecret, isOwnSecret, sealOf } from './secrets.ts';

const BEARER = /^Bearer +(\S.*)$/i;

/** A token that was good a moment ago. */
export interface Credential {
  /** For a session that was made from a token, that token's. */
  readonly tokenHash: string;
  /** Who held it then. Possibly stale, so it decides nothing. */
  readonly hint: Caller;
  /** Who holds it in this view. Throws if nobody does any more. */
  readonly callerIn: (view: View) => Caller;
}

type Authenticate = (authorization: string | undefined) => Promise<Credential>;

/** Checks a kind of token that Leasehold did not make. Undefined if the secret is not of its kind. */
export type Recogniser = (secret: string) => Promise<Credential> | undefined;

export function bearerSecret(authorization: string | undefined): string {
  const secret = BEARER.exec(authorization ?? '')?.[1];
  if (secret !== undefined) return secret;
  throw new Refusal('unauthenticated', 'Send your token in the header "Authorization: Bearer TOKEN"');
}

export function siteHashOf(adminToken: string | undefined): string | undefined {
  return adminToken ? hashSecret(adminToken.trim()) : undefined;
}

export function presenting(secret: string, siteHash: string | undefined): PresentedSecret {
  return { hash: hashSecret(secret), siteHash, seal: () => sealOf(secret, siteHash ?? '') };
}

/**
 * Turns strangers away before their request is read. A token that memory knows costs no round trip: the
 * read or write that follows asks `callerIn` again. One that it does not know may be an outside issuer's, or
 * new from another process.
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
    const presented = presenting(secret, siteHash);
    const callerIn = (view: View): Caller => bearerOf(view, presented).caller;
    const credentialIn = (view: View): Credential => {
      const { tokenHash, caller } = bearerOf(view, presented);
      return { tokenHash, callerIn, hint: caller };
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

/** The holder of an invite's secret, who has no role anywhere until they accept it. */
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
  return { tokenHash, callerIn, hint: await ledger.read(callerIn) };
}
