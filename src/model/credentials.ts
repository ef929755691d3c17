import type { Role } from './people.ts';

/** The token that a browser's session, or a link that begins one, was made from. It acts as that token. */
interface TokenSource {
  /** Null for the site's own token, which is not stored. */
  readonly token: string | null;
  /** Binds it to the site's own token: a hash of that and the secret together. */
  readonly seal: string | null;
  /** A link can only be exchanged, once, for a session. */
  readonly isLink: boolean;
}

/** A person's token has `user`; a program's has `project` and `role`; a driver's has `driver` and `role`; an administrator's only `role`. */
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

/** Lets whoever holds its secret become a user, once. It is removed when it is accepted or can no longer be. */
export interface Invite {
  readonly id: string;
  readonly version: number;
  /** SHA-256 of the secret, in hex. */
  readonly hash: string;
  readonly user: string;
  /** Whether the name was free. Such an invite never signs anyone in as a user who took the name later. */
  readonly isForNewUser: boolean;
  readonly projects: Readonly<Record<string, Role>>;
  readonly admin: boolean;
  readonly login: string | null;
  /** Only for a new user. */
  readonly email: string | null;
  /** The actor who made it. */
  readonly invitedBy: string;
  /** Whose authority it rests on: a person's, a stored token's, or with neither the site's own. */
  readonly inviterUser: string | null;
  readonly inviterToken: string | null;
  readonly createdAt: number;
  readonly expiresAt: number;
}

/** Where feeds are served. The rest of the path is the secret and `.ics`. */
export const FEED_ROOT = '/feeds';

/** Shows leases as iCalendar to whoever holds its secret, with its owner's eyes. */
export interface Feed {
  readonly id: string;
  readonly version: number;
  /** SHA-256 of the secret, in hex. */
  readonly hash: string;
  readonly name: string | null;
  /** It shows all of this project's leases. With none, it shows its owner's. */
  readonly project: string | null;
  readonly user: string | null;
  /** The stored token that made it, which it cannot outlive. Null for a person who had signed in. */
  readonly token: string | null;
  /** Binds it to the site's own token, which is not stored: a hash of that and the secret together. */
  readonly seal: string | null;
  readonly createdAt: number;
}
