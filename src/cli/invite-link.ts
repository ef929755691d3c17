import { INVITE_PAGE } from '../model/credentials.ts';
import { usageFailure } from '../terminal/failure.ts';
import { serverUrl } from '../terminal/saved-login.ts';

export interface InviteLink {
  readonly url: string;
  readonly secret: string;
}

const LINK = new RegExp(`^(.*[^/])${INVITE_PAGE}(?:(?:#|%23)(\\w*))?$`);

export function formatInviteLink({ url, secret }: InviteLink): string {
  return `${url}${INVITE_PAGE}#${secret}`;
}

/**
 * Reads an invite's link, or returns null for any other text. Mail programs may put the link in angle
 * brackets, or encode its #.
 */
export function parseInviteLink(text: string): InviteLink | null {
  const [, server, secret] = LINK.exec(text.trim().replace(/^<|>$/g, '')) ?? [];
  if (server === undefined) return null;
  if (!secret)
    throw usageFailure('The link is not whole. Give all of it, with what follows the #, in quotes.');
  return { url: serverUrl(server), secret };
}
