import { decodeJwt, errors, jwtVerify } from 'jose';
import type { Ledger } from '../../ledger/ledger.ts';
import type { Caller } from '../../model/people.ts';
import { Refusal } from '../../model/refusal.ts';
import {
  admitExternalIdentity,
  callerOfExternalIdentity,
  type ExternalIdentity,
  isWorthStoring,
  userOf,
} from '../../scheduler/commands/people/external-identities.ts';
import type { View } from '../../scheduler/state/draft.ts';
import type { Credential, Recogniser } from '../auth.ts';
import { hashSecret } from '../secrets.ts';
import type { Issuer } from './issuer.ts';
import { SIGN_IN_QUEUE_GROUP } from './session.ts';

/** An external identity provider's token that has been checked. */
interface ExternalToken {
  readonly secret: string;
  readonly expiresAt: number;
  readonly identity: ExternalIdentity;
}

/**
 * Turns a checked token into a credential. It writes only when a person is first seen, or when the token
 * changes what is stored of them.
 */
export async function externalCredential(ledger: Ledger, token: ExternalToken): Promise<Credential> {
  const { secret, expiresAt, identity } = token;
  const requireFresh = (view: View): void => {
    if (expiresAt <= view.now) throw new Refusal('unauthenticated', 'This token has expired; get a new one');
  };
  const callerIn = (view: View): Caller => {
    requireFresh(view);
    return callerOfExternalIdentity(view, identity);
  };
  const knownIn = (view: View): Caller | undefined => {
    const user = userOf(view, identity);
    return user?.disabled || !isWorthStoring(identity, user?.identity) ? callerIn(view) : undefined;
  };
  const cachedCaller =
    (await ledger.read(knownIn)) ??
    (await ledger.write({
      queueGroup: SIGN_IN_QUEUE_GROUP,
      admit: requireFresh,
      command(draft) {
        admitExternalIdentity(draft, identity);
        return callerIn(draft);
      },
    }));
  return { tokenHash: hashSecret(secret), callerIn, cachedCaller };
}

/**
 * No algorithm with a shared secret is allowed, because whoever can check such a token could also make one.
 */
const ALGORITHMS = [
  ...['RS', 'PS', 'ES'].flatMap((family) => [256, 384, 512].map((bits) => family + bits)),
  'EdDSA',
  'Ed25519',
];
const CLOCK_SKEW_SECONDS = 30;
const LONGEST_LIFE_SECONDS = 366 * 86_400;

function refused(cause: string): Refusal {
  return new Refusal(
    'unauthenticated',
    `This token is refused: ${cause}; get a new one from the site's issuer`,
  );
}

function claimedIssuer(secret: string): unknown {
  try {
    return decodeJwt(secret).iss;
  } catch {
    return undefined;
  }
}

async function credentialOf(issuer: Issuer, ledger: Ledger, secret: string): Promise<Credential> {
  const { client, keys } = await issuer.discovered();
  const { payload } = await jwtVerify(secret, keys, {
    issuer: client.serverMetadata().issuer,
    audience: issuer.settings.audience,
    algorithms: ALGORITHMS,
    requiredClaims: ['exp', 'sub'],
    // This also refuses an `iat` that is missing or in the future, which would outrank every later token.
    maxTokenAge: LONGEST_LIFE_SECONDS,
    clockTolerance: CLOCK_SKEW_SECONDS,
  }).catch((error) => Promise.reject(error instanceof errors.JOSEError ? refused(error.message) : error));
  if ('events' in payload) throw refused('it announces an event, such as a sign-out');
  const expiresAt = Number(payload.exp) + CLOCK_SKEW_SECONDS;
  return externalCredential(ledger, { secret, expiresAt, identity: issuer.identityOf(payload) });
}

/** Recognises JWTs that name an issuer. Another issuer's token is refused without contacting ours. */
export function bearerRecogniser(issuer: Issuer, ledger: Ledger): Recogniser {
  const bare = (url: string): string => url.replace(/\/$/, '');
  return (secret) => {
    const claimed = claimedIssuer(secret);
    if (typeof claimed !== 'string') return undefined;
    if (bare(claimed) !== bare(issuer.settings.issuer))
      return Promise.reject(refused('it is from another issuer'));
    return credentialOf(issuer, ledger, secret);
  };
}
