import { expandHostRanges } from '../../../importers/host-ranges.ts';
import { BOUNDS } from '../../../model/bounds.ts';
import { capitalised, listed } from '../../format/words.ts';

const MOST_MISSING = 5;

/** Names and ranges such as `gpu[01-08]`, with commas or spaces between. */
export function namesIn(typed: string): string[] {
  const patterns = typed.match(/(?:\[[^[\]]*\]|[^\s,;])+/g);
  try {
    return patterns ? expandHostRanges(patterns.join(), BOUNDS.providersPerRequest) : [];
  } catch (error) {
    throw new Error(capitalised((error as Error).message));
  }
}

/** A mistyped name must not pass for a host that was dealt with. */
export function requireFound(names: readonly string[], found: readonly string[]): void {
  const known = new Set(found);
  const missing = names.filter((name) => !known.has(name));
  if (missing.length === 0) return;
  throw new Error(
    `No host that matches is called ${listed(missing, MOST_MISSING)}. Check the spelling and the filters`,
  );
}
