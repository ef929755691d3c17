import { z } from 'zod';
import * as field from './fields.ts';
import type { MeReply } from './people.ts';

export const devicePollRequest = z.strictObject({ deviceCode: field.text.min(1) });

export interface DeviceCodeReply {
  /** A secret, to poll with. */
  readonly deviceCode: string;
  /** What the person confirms at `url`. */
  readonly userCode: string;
  readonly url: string;
  readonly expiresInSeconds: number;
  readonly intervalSeconds: number;
}

export type DeviceProgressReply =
  | { readonly status: 'waiting' | 'slow-down' }
  | { readonly status: 'done'; readonly token: string; readonly expires: string | null };

/** What the page needs before it draws anything. */
export interface SessionReply {
  /** Null unless the browser is signed in. */
  readonly me: MeReply | null;
  /** Of the session, and of the token that it was made from. Revoking either signs the browser out. */
  readonly tokenIds: readonly string[];
  /** The site's clock. */
  readonly now: string;
  readonly hasIdentityProvider: boolean;
}

export interface NewLinkReply {
  /** The link is `SERVER/#SECRET`. */
  readonly secret: string;
  readonly expires: string;
}
