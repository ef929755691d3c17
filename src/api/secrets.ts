import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex, randomBytes } from '@noble/hashes/utils.js';

const UTF8 = new TextEncoder();

/** Returns 256 random bits in hex. The prefix lets people and secret scanners tell what kind of secret it is. */
function randomSecret(prefix: string): string {
  return prefix + bytesToHex(randomBytes(32));
}

/** Makes a token's secret. */
export function newSecret(): string {
  return randomSecret('lh_');
}

export function isOwnSecret(secret: string): boolean {
  return secret.startsWith('lh_');
}

export function newInviteSecret(): string {
  return randomSecret('lhi_');
}

export function newFeedSecret(): string {
  return randomSecret('lhf_');
}

/** Makes a sign-in link's secret. The web page recognises it by its prefix. */
export function newLinkSecret(): string {
  return randomSecret('lhl_');
}

/**
 * Returns a hash that binds a secret to a token that a person chose. Without the secret, the hash gives no
 * way to test guesses at the token.
 */
export function sealOf(secret: string, tokenHash: string): string {
  return hashSecret(secret + tokenHash);
}

/** Makes a webhook's signing secret of 256 random bits, in the form of Standard Webhooks. */
export function newSigningSecret(): string {
  return `whsec_${btoa(String.fromCharCode(...randomBytes(32)))}`;
}

/** Returns SHA-256 in hex. A secret is random, so a slow hash would add nothing. */
export function hashSecret(secret: string): string {
  return bytesToHex(sha256(UTF8.encode(secret)));
}
