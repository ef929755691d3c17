import type { Role } from './people.ts';

/** The token from which a browser's session or a sign-in link was made. The session acts as that token. */
interface TokenSource {
  /** The token's id. It is null for the site's own token, which is not stored. */
  readonly token: string | null;
  /** A hash of the secret together with the site's own token. Changing that token ends the session. */
  readonly seal: string | null;
  /** A link can only be exchanged, once, for a session. */
  readonly isLink: boolean;
}

/**
 * A stored token. Which fields are set depends on whom it is for:
 * - a person: `user`
 * - a program: `project` and `role`
 * - a driver: `driver` and `role`
 * - an administrator: only `role`
 */
export interface Token {
  readonly id: string;
  readonly version: number;
  /** SHA-256 of the secret, in hex. */
  readonly hash: string;
  readonly name: string | null;
  readonly user: string | null;
  readonly project: string | null;
  readonly role: Role | 'admin' | 'driver' | null;
  readonly driver: string | null;
  readonly createdAt: number;
  readonly expiresAt: number | null;
  readonly source: TokenSource | null;
}

/** The names of the tokens that signing in gives. */
export const SESSION_NAMES = ['browser session', 'command-line session'] as const;

export function isSession({ user, name, expiresAt }: Token): boolean {
  return user !== null && expiresAt !== null && SESSION_NAMES.some((each) => each === name);
}

/** The page that an invite's link opens. The secret is the link's fragment, which a browser does not send. */
export const INVITE_PAGE = '/invite';

/**
 * An invite lets whoever has its secret become a user, once. It is removed when it is accepted, or when it
 * can no longer be.
 */
export interface Invite {
  readonly id: string;
  readonly version: number;
  /** SHA-256 of the secret, in hex. */
  readonly hash: string;
  readonly user: string;
  /**
   * Whether the user name was free. Such an invite never signs anyone in as a user who took the name later.
   */
  readonly isForNewUser: boolean;
  readonly projects: Readonly<Record<string, Role>>;
  readonly admin: boolean;
  readonly login: string | null;
  /** A new user gets this address. For a link that was asked for by mail, it is where the link went. */
  readonly email: string | null;
  /** The actor who made the invite. */
  readonly invitedBy: string;
  /**
   * The person or the stored token whose rights the invite depends on. If both are null, the site's own token
   * made it.
   */
  readonly inviterUser: string | null;
  readonly inviterToken: string | null;
  readonly createdAt: number;
  readonly expiresAt: number;
}

/** The path under which feeds are served. The rest of a feed's path is its secret and `.ics`. */
export const FEED_ROOT = '/feeds';

/** A feed shows leases as iCalendar to whoever has its secret. It shows only what its owner may see. */
export interface Feed {
  readonly id: string;
  readonly version: number;
  /** SHA-256 of the secret, in hex. */
  readonly hash: string;
  readonly name: string | null;
  /** The project whose leases the feed shows. If it is null, the feed shows its owner's leases. */
  readonly project: string | null;
  readonly user: string | null;
  /**
   * The stored token that made the feed, which stops with that token. It is null for a person who had signed
   * in.
   */
  readonly token: string | null;
  /**
   * A hash of the secret together with the site's own token, which is not stored. Changing that token stops
   * the feed.
   */
  readonly seal: string | null;
  readonly createdAt: number;
}
