import type { Context } from 'hono';
import { deleteCookie, getCookie, setCookie } from 'hono/cookie';
import type { CookieOptions } from 'hono/utils/cookie';
import type { SESSION_NAMES, Token } from '../../model/people.ts';
import { Refusal } from '../../model/refusal.ts';
import { SITE_ADMIN } from '../../scheduler/access.ts';
import { createToken } from '../../scheduler/people.ts';
import type { Draft, View } from '../../scheduler/state/draft.ts';
import { hashSecret, newSecret } from '../secrets.ts';
import type { Services } from '../services.ts';

export const SIGN_IN_LANE = 'system:sign-in';
export const DEFAULT_SESSION_SECONDS = 7 * 86_400;
/** The most that one person has at once. A further one ends their oldest. */
const MOST_SESSIONS = 50;
const COOKIE = 'leasehold-session';
const CSRF_HEADER = 'X-Requested-With';

/** The name of a session's token. */
type Place = (typeof SESSION_NAMES)[number];

type SessionServices = Pick<Services, 'ledger' | 'publicUrl' | 'sessionSeconds'>;

/** Runs under the ledger's lock, and returns the name of the user who is signing in. */
export type Admit = (draft: Draft) => string;

/** On https the name gets the prefix `__Host-`, so that a neighbouring host cannot plant the cookie. */
export function cookieOptions(publicUrl: string | undefined): CookieOptions {
  const options = { httpOnly: true, sameSite: 'Lax', path: '/' } as const;
  return publicUrl?.startsWith('https:') ? { ...options, secure: true, prefix: 'host' } : options;
}

function dropOldSessions(draft: Draft, user: string, place: Place): void {
  const sessions = [...draft.state.records.tokens.values()]
    .filter((token) => token.user === user && token.name === place)
    .sort((a, b) => b.createdAt - a.createdAt);
  for (const [index, token] of sessions.entries())
    if (index >= MOST_SESSIONS - 1 || (token.expiresAt ?? Infinity) <= draft.now)
      draft.remove('tokens', token);
}

/** A session is a person's token that expires, so it is listed and revoked as any other is. */
export async function sessionToken(
  { ledger, sessionSeconds = DEFAULT_SESSION_SECONDS }: SessionServices,
  place: Place,
  admit: Admit,
): Promise<{ secret: string; token: Token }> {
  const secret = newSecret();
  const token = await ledger.write({
    lane: SIGN_IN_LANE,
    command(draft) {
      const user = admit(draft);
      draft.actor = user;
      dropOldSessions(draft, user, place);
      const expires = { afterSeconds: sessionSeconds };
      return createToken(draft, SITE_ADMIN, { user, name: place, hash: hashSecret(secret), expires });
    },
  });
  return { secret, token };
}

/** Signs the browser in as the user that `admit` names, in one commit with whatever `admit` changes. */
export async function startSession(c: Context, services: SessionServices, admit: Admit): Promise<void> {
  const { secret } = await sessionToken(services, 'browser session', admit);
  const maxAge = services.sessionSeconds ?? DEFAULT_SESSION_SECONDS;
  setCookie(c, COOKIE, secret, { ...cookieOptions(services.publicUrl), maxAge });
  c.header('cache-control', 'no-store');
}

/**
 * The session's secret, if the request has one. A change must carry a header that no form can send, and that
 * another origin's script could send only by leave of CORS, which this server never gives.
 */
function sessionSecret(c: Context, { publicUrl }: SessionServices): string | undefined {
  const secret = getCookie(c, COOKIE, cookieOptions(publicUrl).prefix);
  if (!secret) return undefined;
  const isOwnPage =
    c.req.header(CSRF_HEADER) && (c.req.header('sec-fetch-site') ?? 'same-origin') === 'same-origin';
  if (isOwnPage || c.req.method === 'GET' || c.req.method === 'HEAD') return secret;
  throw new Refusal(
    'forbidden',
    `A session cookie changes things only from this site's own pages, with the header "${CSRF_HEADER}: leasehold"`,
  );
}

/** The request's `Authorization`, or else what its session cookie stands for. */
export function authorizationOf(c: Context, services: SessionServices): string | undefined {
  const header = c.req.header('authorization');
  if (header !== undefined) return header;
  const secret = sessionSecret(c, services);
  return secret && `Bearer ${secret}`;
}

export async function endSession(c: Context, services: SessionServices): Promise<void> {
  const secret = sessionSecret(c, services);
  if (secret === undefined) return;
  const tokenIn = ({ state }: View): Token | undefined => state.tokensByHash.get(hashSecret(secret));
  if (await services.ledger.read(tokenIn)) {
    await services.ledger.write({
      lane: SIGN_IN_LANE,
      command(draft) {
        const token = tokenIn(draft);
        if (token) draft.remove('tokens', token);
      },
    });
  }
  deleteCookie(c, COOKIE, cookieOptions(services.publicUrl));
}
