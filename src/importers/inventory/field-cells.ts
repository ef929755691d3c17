import { BOUNDS } from '../../model/bounds.ts';
import type { Provider } from '../../model/provider.ts';
import { ParseError } from '../../model/refusal.ts';
import { formatDuration, parseDuration } from '../../model/time/durations.ts';
import { quote } from '../../model/values/quoting.ts';
import { type DecimalMark, readNumeral } from '../numbers.ts';
import { UnclearCell } from '../problems.ts';
import { digitsOf } from './amount-cells.ts';
import { durationUnit } from './units.ts';

const KINDS: Record<Provider['kind'], RegExp> = { host: /^(?:host|node|server)$/i, pool: /^pool$/i };
const STATUSES: Record<Provider['status'], RegExp> = {
  up: /^(?:up|active|online|ready|available|ok|idle|alloc|allocated|mix|mixed)$/i,
  draining: /^drain(?:ing|ed)?$/i,
  down: /^(?:down|offline)$/i,
  unreachable: /^unreachable$/i,
};

function readChoice<T extends string>(choices: Record<T, RegExp>, text: string, header: string): T {
  const words = Object.keys(choices) as T[];
  const choice = words.find((word) => choices[word].test(text));
  if (choice) return choice;
  throw new UnclearCell(
    `${quote(text)} is none of ${words.join(', ')}; change it, or read the column as a label`,
    {
      option: 'map',
      value: `${header}=label`,
    },
  );
}

export function readKind(text: string, header: string): Provider['kind'] {
  return readChoice(KINDS, text, header);
}

export function readStatus(text: string, header: string): Provider['status'] {
  return readChoice(STATUSES, text, header);
}

interface DurationColumn {
  readonly header: string;
  readonly as: 'cleaningTime' | 'reclaimMargin' | 'openWithin' | 'confirmWithin';
  readonly unit?: string | undefined;
}

function spellDuration(text: string, column: DurationColumn, mark: DecimalMark | undefined): string {
  const numeral = readNumeral(text);
  if (!numeral) return /^p/i.test(text) ? text : text.toLowerCase();
  const digits = digitsOf(text, numeral, mark);
  if (numeral.unit) return digits + (durationUnit(numeral.unit) ?? numeral.unit);
  if (column.unit || digits === '0') return digits + (column.unit ?? '');
  throw new UnclearCell(`${digits} has no unit; write it like ${digits}m, or give the column's unit`, {
    option: 'map',
    value: `${column.header}=${column.as}:min`,
  });
}

export function readSeconds(text: string, column: DurationColumn, mark: DecimalMark | undefined): number {
  const seconds = parseDuration(spellDuration(text, column, mark));
  const most = column.as === 'openWithin' ? BOUNDS.horizonSeconds : BOUNDS[`${column.as}Seconds`];
  if (seconds > most) throw new ParseError(`${quote(text)} is too long; the most is ${formatDuration(most)}`);
  return seconds;
}
