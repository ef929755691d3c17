import type { Token } from '../../../model/credentials.ts';
import type { Caller } from '../../../model/people.ts';
import { Refusal } from '../../../model/refusal.ts';
import { identify, SITE_ADMIN, unauthenticated } from '../../access/callers.ts';
import type { Draft, View } from '../../state/draft.ts';

/** The most of one kind that a person, or a program's token, has at once. A further one ends the oldest. */
const MOST_SESSIONS = 50;

/** What the scheduler knows of a secret. */
export interface Presented {
  readonly hash: string;
  /** The hash of the site's own token, if it has one. */
  readonly siteHash: string | undefined;
  /** Binds the secret to that token. */
  seal(): string;
}

/** A caller, and the token that they act as. */
export interface Holder {
  readonly caller: Caller;
  readonly tokenHash: string;
}

function holderOfToken(view: View, tokenHash: string, { siteHash }: Presented): Holder {
  return { tokenHash, caller: tokenHash === siteHash ? SITE_ADMIN : identify(view, tokenHash) };
}

/** The hash of the token that a session or a link was made from, while both stand. */
function sourceHashOf(
  { state, now }: View,
  { source, expiresAt }: Token,
  presented: Presented,
): string | undefined {
  if (!source || (expiresAt ?? 0) <= now) return undefined;
  if (source.token !== null) return state.records.tokens.get(source.token)?.hash;
  return source.seal === presented.seal() ? presented.siteHash : undefined;
}

/** Who holds a token or a session. A session is asked about as its source, so it can neither outlive nor outrank that. */
export function holderOf(view: View, presented: Presented): Holder {
  const token = view.state.tokensByHash.get(presented.hash);
  if (!token?.source) return holderOfToken(view, presented.hash, presented);
  if (token.source.isLink) throw unauthenticated('This is a sign-in link, which only a browser can open');
  const tokenHash = sourceHashOf(view, token, presented);
  if (tokenHash === undefined) throw unauthenticated('This session has ended');
  return holderOfToken(view, tokenHash, presented);
}

/** Whom a sign-in link is for, if it can still be used. */
export function holderOfLink(view: View, presented: Presented): Holder {
  const link = view.state.tokensByHash.get(presented.hash);
  const tokenHash = link?.source?.isLink ? sourceHashOf(view, link, presented) : undefined;
  if (tokenHash !== undefined) return holderOfToken(view, tokenHash, presented);
  throw new Refusal(
    'unauthenticated',
    'This link has been used, or has expired; run "leasehold open" for a new one',
  );
}

/** Makes room for one more like `next`. */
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
  readonly secret: Presented;
  readonly seconds: number;
  readonly isLink: boolean;
}

/** Makes a browser's session, or a link that begins one, from a holder's token. It is listed and revoked as a token is. */
export function deriveSession(
  draft: Draft,
  { caller, tokenHash }: Holder,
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
  draft.actor = caller.actor;
  dropOldSessions(draft, token);
  return draft.put('tokens', token);
}
