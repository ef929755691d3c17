/** No quotes, brackets, commas or comments: a mail library would read those as a name, or as another address. */
const PLAIN_ADDRESS = /^[\p{L}\p{M}\p{N}.!#$%&'*+/=?^_`{|}~-]+@[\p{L}\p{M}\p{N}._-]+$/u;
const LONGEST_ADDRESS = 254;

export function isPlainAddress(text: string): boolean {
  return text.length <= LONGEST_ADDRESS && PLAIN_ADDRESS.test(text);
}
