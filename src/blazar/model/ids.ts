import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex, utf8ToBytes } from '@noble/hashes/utils.js';
import type { Provider } from '../../model/provider.ts';

/** Ids below this are left to hosts that bring their own from Blazar, so the two never meet. */
export const FIRST_HOST_ID = 1_000_000;

/** All digits, because the clients take anything else for a name. */
export function hostIdOf({ blazar, serial }: Provider): string {
  return blazar?.hostId ?? String(FIRST_HOST_ID + serial);
}

/** A UUID (version 8) for something that has no record of its own. The same parts always give the same one. */
export function derivedId(...parts: readonly string[]): string {
  const hex = bytesToHex(sha256(utf8ToBytes(JSON.stringify(parts))));
  return hex.replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, '$1-$2-8$3-8$4-$5');
}
