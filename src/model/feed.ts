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
