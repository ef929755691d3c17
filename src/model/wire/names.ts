import ipaddr from 'ipaddr.js';
import { z } from 'zod';
import { BOUNDS } from '../bounds.ts';
import { LABEL_KEY } from '../values/selectors.ts';

const name = z
  .string()
  .max(BOUNDS.nameLength, `it may have at most ${BOUNDS.nameLength} characters (nameLength)`);

export const providerName = name.regex(
  /^[\p{L}\p{N}_][\p{L}\p{M}\p{N}_.:@+-]*$/u,
  'a provider name has letters, digits and _ . : @ + -, and starts with a letter, a digit or _',
);

/**
 * The name of a project or a user. It has no colon, so that no user is mistaken for the actor `token:NAME`.
 */
export const accountName = name.regex(
  /^[\p{L}\p{N}_][\p{L}\p{M}\p{N}_.@+-]*$/u,
  'a name has letters, digits and _ . @ + -, and starts with a letter, a digit or _',
);

/** The name that people give a lease, a job or a token. It may be any text. */
export const displayName = name.min(1, 'it is empty; give a name or leave it out');

export const labelKey = name.regex(
  LABEL_KEY,
  'a label key has letters, digits and _ . / : -, and starts with a letter, a digit or _',
);

export const className = name
  .regex(/^\p{L}[\p{L}\p{N}_./:-]*$/u, 'a class has letters, digits and _ . / : -, and starts with a letter')
  .refine(
    (value) => value !== 'hosts' && value !== 'name',
    '"hosts" and "name" are not classes; for whole hosts, give a count and no resources',
  );

export const itemName = z
  .string('write the name of an item as text, such as "0"')
  .min(1, 'it is empty; give the item a name')
  .max(BOUNDS.nameLength, `it may have at most ${BOUNDS.nameLength} characters (nameLength)`);

/**
 * Whether text is an IP address in plain form. Forms such as `010.1` are refused, because programs disagree
 * on which address they mean. The host of a parsed URL is always in plain form.
 */
export function isIpAddress(text: string): boolean {
  return ipaddr.IPv4.isValidFourPartDecimal(text) || ipaddr.IPv6.isValid(text);
}
