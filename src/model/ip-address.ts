import ipaddr from 'ipaddr.js';

/** Strict, since `010.1` is one address to one program and another to the next. A URL's host is already plain. */
export function isAddress(text: string): boolean {
  return ipaddr.IPv4.isValidFourPartDecimal(text) || ipaddr.IPv6.isValid(text);
}
