import { parseDuration } from '../../model/durations.ts';

const UNIT_WORD = /(?<=\d) *(weeks?|days?|hours?|hrs?|minutes?|mins?|seconds?|secs?)(?![a-z])/gi;

/** Seconds, from the forms that the API takes or with units spelt out: `2 days`, `1 hour 30 min`. */
export function parseTypedDuration(text: string): number {
  return parseDuration(text.replace(UNIT_WORD, (_, word: string) => word.charAt(0).toLowerCase()));
}
