import { numberText } from '../../format/words.ts';

/** `3 up, 1 down`, without those that are 0. */
export function countsText(counts: Readonly<Record<string, number>>): string {
  const given = Object.entries(counts).filter(([, count]) => count > 0);
  return given.map(([words, count]) => `${numberText(count)} ${words}`).join(', ') || 'None';
}
