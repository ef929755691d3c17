import type { Token } from '../../../model/credentials.ts';
import type { Caller } from '../../../model/people.ts';
import { Refusal, refusalWith } from '../../../model/refusal.ts';
import { identify, SITE_ADMIN, unauthenticated } from '../../access/callers.ts';
import type { Draft, View } from '../../state/draft.ts';

/**
 * Each user, and each token without a user, has at most this many sessions of one name. Sign-in links are
 * counted likewise. One more ends the oldest.
 */
const MOST_SESSIONS = 50;

/** A secret that a request presented. The scheduler sees only hashes of it. */
export interface PresentedSecret {
  readonly hash: string;
  /** The hash of the site's own token, if it has one. */
  readonly siteHash: string | undefined;
  /**
   * Returns a hash of the secret together with the site's token. It stops matching when that token is
   * changed.
   */
  seal(): string;
}

/** A caller, and the token that they act as. */
export interface Bearer {
  readonly caller: Caller;
  readonly tokenHash: string;
}

function bearerOfToken(view: View, tokenHash: string, { siteHash }: PresentedSecret): Bearer {
  return { tokenHash, caller: tokenHash === siteHash ? SITE_ADMIN : identify(view, tokenHash) };
}

/** Returns the hash of the token that a session or link was made from, if both are still valid. */
function sourceHashOf(
  { state, now }: View,
  { source, expiresAt }: Token,
  presented: PresentedSecret,
): string | undefined {
  if (!source || (expiresAt ?? 0) <= now) return undefined;
  if (source.token !== null) return state.records.tokens.get(source.token)?.hash;
  return source.seal === presented.seal() ? presented.siteHash : undefined;
}

/**
 * Returns who holds a token or a session. A session acts as the token that it was made from, so it never
 * lasts longer or has more rights.
 */
export function bearerOf(view: View, presented: PresentedSecret): Bearer {
  const token = view.state.tokensByHash.get(presented.hash);
  if (!token?.source) return bearerOfToken(view, presented.hash, presented);
  if (token.source.isLink) throw unauthenticated('This is a sign-in link, which only a browser can open');
  const tokenHash = sourceHashOf(view, token, presented);
  if (tokenHash === undefined) throw unauthenticated('This session has ended');
  return bearerOfToken(view, tokenHash, presented);
}

/** Returns whom a sign-in link is for, if it can still be used. */
export function bearerOfLink(view: View, presented: PresentedSecret): Bearer {
  const link = view.state.tokensByHash.get(presented.hash);
  const tokenHash = link?.source?.isLink ? sourceHashOf(view, link, presented) : undefined;
  if (tokenHash !== undefined) return bearerOfToken(view, tokenHash, presented);
  throw refusalWith(
    'unauthenticated',
    'This link has been used, or has expired; run "leasehold open" for a new one',
    { kind: 'spent-link' },
  );
}

/**
 * Makes room for `next` among the sessions with its owner and name: it removes those that have expired, and
 * the oldest that would exceed `MOST_SESSIONS`.
 */
export function dropOldSessions(draft: Draft, next: Pick<Token, 'user' | 'name' | 'source'>): void {
  const isAlike = ({ user, name, source }: Token): boolean =>
    name === next.name && user === next.user && (user !== null || source?.token === next.source?.token);
  const sessions = [...draft.state.records.tokens.values()]
    .filter(isAlike)
    .sort((a, b) => b.createdAt - a.createdAt);
  for (const [index, token] of sessions.entries())
    if (index >= MOST_SESSIONS - 1 || (token.expiresAt ?? Infinity) <= draft.now)
      draft.remove('tokens', token);
}

interface SessionInput {
  readonly secret: PresentedSecret;
  readonly seconds: number;
  readonly isLink: boolean;
}

/**
 * Makes a browser session, or a sign-in link, from a caller's token. It is listed and revoked like any token.
 */
export function deriveSession(
  draft: Draft,
  { caller, tokenHash }: Bearer,
  { secret, seconds, isLink }: SessionInput,
): Token {
  if (caller.driver !== undefined)
    throw new Refusal('forbidden', "A driver's token cannot sign in to the page; use another token");
  const from = draft.state.tokensByHash.get(tokenHash);
  const token: Token = {
    id: draft.newId(),
    version: 1,
    hash: secret.hash,
    name: isLink ? 'sign-in link' : 'browser session',
    user: caller.user,
    project: from?.project ?? null,
    role: from ? from.role : 'admin',
    driver: null,
    createdAt: draft.now,
    expiresAt: Math.min(draft.now + seconds, from?.expiresAt ?? Infinity),
    source: { token: from?.id ?? null, seal: from ? null : secret.seal(), isLink },
  };
  draft.actAs(caller);
  dropOldSessions(draft, token);
  return draft.put('tokens', token);
}
