import type { Context } from 'hono';
import { deleteCookie, getCookie, setCookie } from 'hono/cookie';
import type { CookieOptions } from 'hono/utils/cookie';
import type { SESSION_NAMES, Token } from '../../model/credentials.ts';
import { Refusal } from '../../model/refusal.ts';
import { SITE_ADMIN } from '../../scheduler/access/callers.ts';
import { dropOldSessions } from '../../scheduler/commands/people/sessions.ts';
import { createToken } from '../../scheduler/commands/people/tokens.ts';
import type { Draft, View } from '../../scheduler/state/draft.ts';
import { hashSecret, newSecret } from '../secrets.ts';
import type { Services } from '../services.ts';

export const SIGN_IN_QUEUE_GROUP = 'system:sign-in';
export const DEFAULT_SESSION_SECONDS = 7 * 86_400;
const COOKIE = 'leasehold-session';
const CSRF_HEADER = 'X-Requested-With';

/** The name of a session's token. */
type SessionName = (typeof SESSION_NAMES)[number];

type SessionServices = Pick<Services, 'ledger' | 'publicUrl' | 'sessionSeconds'>;

/** Runs under the ledger's lock, and returns the name of the user who is signing in. */
type Admit = (draft: Draft) => string;

/** On https the name gets the prefix `__Host-`, so that a neighbouring host cannot plant the cookie. */
export function cookieOptions(publicUrl: string | undefined): CookieOptions {
  const options = { httpOnly: true, sameSite: 'Lax', path: '/' } as const;
  return publicUrl?.startsWith('https:') ? { ...options, secure: true, prefix: 'host' } : options;
}

/** Makes a session. It is a person's token that expires, so it is listed and revoked like any other token. */
export async function sessionToken(
  { ledger, sessionSeconds = DEFAULT_SESSION_SECONDS }: SessionServices,
  name: SessionName,
  admit: Admit,
): Promise<{ secret: string; token: Token }> {
  const secret = newSecret();
  const token = await ledger.write({
    queueGroup: SIGN_IN_QUEUE_GROUP,
    command(draft) {
      const user = admit(draft);
      draft.actor = user;
      dropOldSessions(draft, { user, name, source: null });
      const expires = { afterSeconds: sessionSeconds };
      return createToken(draft, SITE_ADMIN, { user, name, hash: hashSecret(secret), expires });
    },
  });
  return { secret, token };
}

export function setSessionCookie(c: Context, services: SessionServices, secret: string): void {
  // Behind a proxy that ends TLS, with no public URL set, only the browser knows that it is on https.
  const secure = c.req.header('origin')?.startsWith('https:');
  const maxAge = services.sessionSeconds ?? DEFAULT_SESSION_SECONDS;
  setCookie(c, COOKIE, secret, { secure, ...cookieOptions(services.publicUrl), maxAge });
}

export function forgetSessionCookie(c: Context, { publicUrl }: SessionServices): void {
  deleteCookie(c, COOKIE, cookieOptions(publicUrl));
}

/** Signs the browser in as the user that `admit` names, in one commit with whatever `admit` changes. */
export async function startSession(c: Context, services: SessionServices, admit: Admit): Promise<void> {
  setSessionCookie(c, services, (await sessionToken(services, 'browser session', admit)).secret);
}

/**
 * Guards against cross-site request forgery. A change must carry a header that no form can send. Another
 * origin's script could send it only if CORS allowed that, and this server never does.
 */
export function requireOwnPage(c: Context): void {
  if (c.req.header(CSRF_HEADER) && (c.req.header('sec-fetch-site') ?? 'same-origin') === 'same-origin')
    return;
  throw new Refusal(
    'forbidden',
    `A session is begun and changes things only from this site's own pages, with the header "${CSRF_HEADER}: leasehold"`,
  );
}

/** Returns the session's secret, if the request has one. */
export function sessionSecret(c: Context, { publicUrl }: SessionServices): string | undefined {
  const secret = getCookie(c, COOKIE, cookieOptions(publicUrl).prefix) || undefined;
  if (secret && c.req.method !== 'GET' && c.req.method !== 'HEAD') requireOwnPage(c);
  return secret;
}

/** Returns the request's `Authorization` header, or else the equivalent of its session cookie. */
export function authorizationOf(c: Context, services: SessionServices): string | undefined {
  const header = c.req.header('authorization');
  if (header !== undefined) return header;
  const secret = sessionSecret(c, services);
  // Caches never keep a reply to a request with `Authorization`, but they must be told so for a cookie.
  if (secret) c.header('cache-control', 'no-store');
  return secret && `Bearer ${secret}`;
}

export async function endSession(c: Context, services: SessionServices): Promise<void> {
  const secret = sessionSecret(c, services);
  if (secret === undefined) return;
  const tokenIn = ({ state }: View): Token | undefined => state.tokensByHash.get(hashSecret(secret));
  if (await services.ledger.read(tokenIn)) {
    await services.ledger.write({
      queueGroup: SIGN_IN_QUEUE_GROUP,
      command(draft) {
        const token = tokenIn(draft);
        if (token) draft.remove('tokens', token);
      },
    });
  }
  forgetSessionCookie(c, services);
}
