import { BOUNDS, pastBound } from '../../model/bounds.ts';
import { type Feed, isSession } from '../../model/credentials.ts';
import { type Caller, rolesOf } from '../../model/people.ts';
import { invalid, Refusal } from '../../model/refusal.ts';
import type { Fields } from '../../model/values/patch.ts';
import { identify, personCaller, SITE_ADMIN } from '../access/callers.ts';
import { notFound, projectFor } from '../access/rights.ts';
import type { Draft, View } from '../state/draft.ts';

/** A caller, and the hash of the token that they asked with. */
interface FeedCaller {
  readonly caller: Caller;
  readonly tokenHash: string;
}

interface FeedInput extends Fields<{ name: string; project: string }> {
  readonly hash: string;
  /** A hash that ties the feed to the site's own token. It is stored only if the caller used that token. */
  readonly seal: string;
}

/** A person owns their feeds whichever token they use. Any other token owns those that it made. */
function isOwner({ state }: View, { caller, tokenHash }: FeedCaller, feed: Feed): boolean {
  if (caller.user !== null || feed.user !== null) return feed.user === caller.user;
  return feed.token === (state.tokensByHash.get(tokenHash)?.id ?? null);
}

export function canSeeFeed(view: View, feedCaller: FeedCaller, feed: Feed): boolean {
  return feedCaller.caller.admin || isOwner(view, feedCaller, feed);
}

export function visibleFeed(view: View, feedCaller: FeedCaller, id: string): Feed {
  const feed = view.state.records.feeds.get(id);
  if (!feed || !canSeeFeed(view, feedCaller, feed)) throw notFound('feed', id);
  return feed;
}

export function createFeed(draft: Draft, feedCaller: FeedCaller, input: FeedInput): Feed {
  const { caller, tokenHash } = feedCaller;
  const project = input.project === undefined ? null : projectFor(draft, caller, input.project);
  const owned = [...draft.state.records.feeds.values()].filter((feed) => isOwner(draft, feedCaller, feed));
  if (owned.length >= BOUNDS.feedsPerCaller)
    throw invalid(
      'body',
      `you may have ${BOUNDS.feedsPerCaller} feeds (feedsPerCaller); revoke some`,
      pastBound('feedsPerCaller'),
    );
  const token = draft.state.tokensByHash.get(tokenHash);
  return draft.put('feeds', {
    id: draft.newId(),
    version: 1,
    hash: input.hash,
    name: input.name ?? null,
    project,
    user: caller.user,
    // A feed is never tied to a session, because signing out must not empty a calendar.
    token: token && !isSession(token) ? token.id : null,
    seal: token || caller.user !== null ? null : input.seal,
    createdAt: draft.now,
  });
}

export function revokeFeed(draft: Draft, feedCaller: FeedCaller, id: string): Feed {
  const feed = visibleFeed(draft, feedCaller, id);
  draft.remove('feeds', feed);
  return feed;
}

/**
 * Returns the feed's owner, with their present roles. There is none while their token has expired, or their
 * last sign-in is too old.
 */
function ownerOf(view: View, feed: Feed, seal: string): Caller | undefined {
  const token = view.state.records.tokens.get(feed.token ?? '');
  const user = view.state.records.users.get(feed.user ?? '');
  if ((token?.expiresAt ?? Infinity) <= view.now) return undefined;
  if (user)
    return (user.identity?.trustedUntil ?? Infinity) > view.now
      ? personCaller(user, rolesOf(user))
      : undefined;
  if (token) return identify(view, token.hash);
  return feed.seal === seal ? SITE_ADMIN : undefined;
}

/**
 * Returns the feed whose secret has this hash, and the owner whose rights it has. `seal` is made from the
 * site's present token.
 */
export function openFeed(view: View, hash: string, seal: string): { feed: Feed; owner: Caller } {
  const feed = view.state.feedsByHash.get(hash);
  const owner = feed && ownerOf(view, feed, seal);
  if (feed && owner) return { feed, owner };
  throw new Refusal(
    'not-found',
    'This feed is unknown or revoked, or its owner has to sign in again; check that the address is whole, or make a new feed',
  );
}
