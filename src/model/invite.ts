import type { Role } from './people.ts';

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
