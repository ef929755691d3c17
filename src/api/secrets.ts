import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex, randomBytes } from '@noble/hashes/utils.js';

const UTF8 = new TextEncoder();

/** 256 random bits. The prefix lets people and secret scanners tell what it is. */
export function newSecret(): string {
  return `lh_${bytesToHex(randomBytes(32))}`;
}

export function isOwnSecret(secret: string): boolean {
  return secret.startsWith('lh_');
}

/** As a token's, with a prefix of its own. */
export function newInviteSecret(): string {
  return `lhi_${bytesToHex(randomBytes(32))}`;
}

export function newFeedSecret(): string {
  return `lhf_${bytesToHex(randomBytes(32))}`;
}

/** As a token's, with a prefix by which the page knows it. */
export function newLinkSecret(): string {
  return `lhl_${bytesToHex(randomBytes(32))}`;
}

/** Binds a secret to a token that a person chose. Without the secret, it gives no way to test guesses at the token. */
export function sealOf(secret: string, tokenHash: string): string {
  return hashSecret(secret + tokenHash);
}

/** 256 random bits, as Standard Webhooks writes them. */
export function newSigningSecret(): string {
  return `whsec_${btoa(String.fromCharCode(...randomBytes(32)))}`;
}

/** SHA-256 in hex. A secret is random, so a slow hash would add nothing. */
export function hashSecret(secret: string): string {
  return bytesToHex(sha256(UTF8.encode(secret)));
}
