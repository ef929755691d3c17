import type { Context } from 'hono';
import { Refusal } from '../../model/refusal.ts';
import { formatInstant } from '../../model/time/instants.ts';
import type { NewLinkReply, SessionReply } from '../../model/wire/credentials.ts';
import type { MeReply } from '../../model/wire/people.ts';
import { takesMailedLinks } from '../../scheduler/access/invites.ts';
import {
  type Bearer,
  bearerOf,
  bearerOfLink,
  deriveSession,
  type PresentedSecret,
} from '../../scheduler/commands/people/sessions.ts';
import type { View } from '../../scheduler/state/draft.ts';
import { bearerSecret, presentedSecret, siteHashOf } from '../auth.ts';
import type { RateLimiter } from '../http/rate-limits.ts';
import { hashSecret, newLinkSecret, newSecret } from '../secrets.ts';
import type { Services } from '../services.ts';
import { canMailLinks } from './mailed-link.ts';
import {
  DEFAULT_SESSION_SECONDS,
  forgetSessionCookie,
  requireOwnPage,
  SIGN_IN_QUEUE_GROUP,
  sessionSecret,
  setSessionCookie,
} from './session.ts';

const LINK_SECONDS = 3600;

function presentedTo({ adminToken }: Services, secret: string): PresentedSecret {
  return presentedSecret(secret, siteHashOf(adminToken));
}

function secretInHeader(c: Context, services: Services): PresentedSecret {
  return presentedTo(services, bearerSecret(c.req.header('authorization')));
}

/**
 * Tells the page who is signed in. Being signed out is no error, but a cookie that does not work counts as a
 * failed sign-in.
 */
export async function describeSession(
  c: Context,
  services: Services,
  countFailure: RateLimiter['countFailure'],
): Promise<SessionReply> {
  const { ledger, oidc } = services;
  const secret = sessionSecret(c, services);
  const me = await ledger
    .read((view) => (secret === undefined ? null : bearerOf(view, presentedTo(services, secret)).caller))
    .catch((error: unknown) => {
      if (!(error instanceof Refusal) || error.code !== 'unauthenticated') throw error;
      forgetSessionCookie(c, services);
      const counted = countFailure(c, error);
      if (counted !== error) throw counted;
      return null;
    });
  return ledger.read(({ state, now }) => {
    const session = me && secret ? state.tokensByHash.get(hashSecret(secret)) : undefined;
    const tokenIds = [session?.id ?? [], session?.source?.token ?? []].flat();
    const user = state.records.users.get(me?.user ?? '');
    const takesMail = canMailLinks(services) && takesMailedLinks(user, user?.email ?? null);
    return {
      me,
      tokenIds,
      now: formatInstant(now),
      hasIdentityProvider: oidc !== undefined,
      canMailLinks: canMailLinks(services),
      needsTokenToReturn: user !== undefined && !user.identity && !takesMail,
    };
  });
}

/** Exchanges a token, or a link's secret, for a session cookie. The browser's earlier session ends. */
export async function beginSession(c: Context, services: Services): Promise<Response> {
  requireOwnPage(c);
  const { ledger, sessionSeconds: seconds = DEFAULT_SESSION_SECONDS } = services;
  const given = secretInHeader(c, services);
  const earlierHash = hashSecret(sessionSecret(c, services) ?? '');
  const isLink = ({ state }: View): boolean => state.tokensByHash.get(given.hash)?.source?.isLink ?? false;
  const bearerIn = (view: View): Bearer => (isLink(view) ? bearerOfLink : bearerOf)(view, given);
  const secret = newSecret();
  // An unknown caller is refused here, before reaching the queue of writes.
  await ledger.read(bearerIn);
  await ledger.write({
    queueGroup: SIGN_IN_QUEUE_GROUP,
    command(draft) {
      const spent = isLink(draft) ? [given.hash, earlierHash] : [earlierHash];
      const holder = bearerIn(draft);
      deriveSession(draft, holder, { secret: presentedTo(services, secret), seconds, isLink: false });
      for (const hash of spent) {
        const token = draft.state.tokensByHash.get(hash);
        if (token && hash !== holder.tokenHash) draft.remove('tokens', token);
      }
    },
  });
  setSessionCookie(c, services, secret);
  return c.body(null, 204);
}

export async function makeLink(c: Context, services: Services): Promise<NewLinkReply> {
  const given = secretInHeader(c, services);
  const secret = newLinkSecret();
  const terms = { secret: presentedTo(services, secret), seconds: LINK_SECONDS, isLink: true };
  await services.ledger.read((view) => bearerOf(view, given));
  const { expiresAt } = await services.ledger.write({
    queueGroup: SIGN_IN_QUEUE_GROUP,
    command: (draft) => deriveSession(draft, bearerOf(draft, given), terms),
  });
  return { secret, expires: formatInstant(expiresAt as number) };
}

/** Returns the caller that a link would sign in, without using the link up. */
export async function describeLink(c: Context, services: Services): Promise<MeReply> {
  const given = secretInHeader(c, services);
  return services.ledger.read((view) => bearerOfLink(view, given).caller);
}
