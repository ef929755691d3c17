const NUMBER_WIDTH = 20;

/** A key that sorts text as people count: `r2` before `r10`. Different texts get different keys. */
export function inNaturalOrder(text: string): string {
  return `${text.toLowerCase().replace(/\d+/g, (digits) => digits.padStart(NUMBER_WIDTH, '0'))}\0${text}`;
}

export function compareNaturally(a: string, b: string): number {
  return a === b ? 0 : inNaturalOrder(a) < inNaturalOrder(b) ? -1 : 1;
}
