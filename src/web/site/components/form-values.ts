// Keeps the values of the Site view's forms, and converts them to and from the API's fields.
import { useState } from 'preact/hooks';
import { expandHostRanges } from '../../../importers/host-ranges.ts';
import { BOUNDS } from '../../../model/bounds.ts';
import { parseDuration } from '../../../model/time/durations.ts';
import { isByteClass } from '../../../model/values/amounts.ts';
import { firstDuplicate } from '../../../model/values/lists.ts';
import { type Amounts, amountIn, inClassOrder, quantityText } from '../../format/amounts.ts';
import { Mistake } from '../../format/causes.ts';
import { capitalised, listText } from '../../format/text.ts';
import { durationText } from '../../format/time.ts';

/** A name and its value, as typed. */
export type Pair = readonly [name: string, value: string];

type Bind<Values> = <Name extends keyof Values & string>(
  name: Name,
) => { path: string; value: Values[Name]; onChange: (value: Values[Name]) => void };

/** Returns a form's values, and a function that binds a field: `<TextField {...bind('name')} />`. */
export function useForm<Values extends object>(initial: Values): [Values, Bind<Values>] {
  const [values, setValues] = useState(initial);
  return [
    values,
    (name) => ({
      path: name,
      value: values[name],
      onChange: (value) => setValues((last) => ({ ...last, [name]: value })),
    }),
  ];
}

/** Converts pairs to a record. It skips blank rows, and throws on a missing or repeated name. */
export function recordOf(pairs: readonly Pair[]): Record<string, string> {
  const given = pairs
    .map(([name, value]): Pair => [name.trim(), value.trim()])
    .filter((pair) => pair.join(''));
  const unnamed = given.find(([name]) => name === '');
  if (unnamed) throw new Error(`The row with “${unnamed[1]}” has no name. Give it one, or remove it`);
  const repeated = firstDuplicate(given.map(([name]) => name));
  if (repeated !== undefined) throw new Error(`“${repeated}” is there twice. Remove one`);
  return Object.fromEntries(given);
}

/** Returns only the edited entries, so that a rounded amount or someone else's change is not overwritten. */
export function patchOf(before: readonly Pair[], after: readonly Pair[]): Record<string, string | null> {
  const [old, wanted] = [new Map(before), new Map(Object.entries(recordOf(after)))];
  const removed = [...old.keys()].filter((name) => !wanted.has(name)).map((name) => [name, null]);
  return Object.fromEntries([
    ...removed,
    ...[...wanted].filter(([name, value]) => old.get(name)?.trim() !== value),
  ]);
}

export function amountPairs(amounts: Amounts): Pair[] {
  return inClassOrder(Object.keys(amounts)).map((name) => {
    const amount = amountIn(amounts, name);
    return [name, isByteClass(name) ? quantityText(name, amount) : String(amount)];
  });
}

/** Turns `10,000` into `10000`. The page itself writes amounts with commas, so users type them too. */
export function withoutThousandsCommas(amounts: readonly Pair[]): Pair[] {
  return amounts.map(([name, amount]) => [
    name,
    amount.replace(/^\s*[1-9]\d{0,2}(?:,\d{3})+(?![\d,])/, (digits) => digits.replaceAll(',', '')),
  ]);
}

/** Returns a field's value for a PATCH: undefined if it was not edited, and null if it was cleared. */
export function patchValue(before: string, after: string): string | null | undefined {
  return after === before ? undefined : after.trim() || null;
}

export function durationInputText(duration: string | undefined): string {
  return duration === undefined ? '' : durationText(duration, 4);
}

const DAYS_IN = { month: 30, year: 365 };

/** Converts the field at `path`, such as `7 days` or `1 month`, for the API. It returns undefined for blank text. */
export function readDuration(path: string, typed: string): string | undefined {
  const short = typed
    .toLowerCase()
    .replace(
      /(?<![\d.,])(\d+) ?(month|year)s?/g,
      (_, count, unit: 'month' | 'year') => `${count * DAYS_IN[unit]}d`,
    )
    .replace(/,(?=\d{3})|(?<=\d ?[wdhms])(?:eeks?|ays?|ours?|rs?|inutes?|ins?|econds?|ecs?)/g, '');
  if (short.trim() === '') return undefined;
  try {
    return `${parseDuration(short)}s`;
  } catch {
    throw new Mistake(path, `“${typed}” is not a length of time. Write it like “7 days” or “90 minutes”`);
  }
}

const MAX_MISSING = 5;

/** Expands names and ranges such as `gpu[01-08]`, separated by commas or spaces. */
export function parseHostNames(typed: string): string[] {
  const patterns = typed.match(/(?:\[[^[\]]*\]|[^\s,;])+/g);
  try {
    return patterns ? expandHostRanges(patterns.join(), BOUNDS.providersPerRequest) : [];
  } catch (error) {
    throw new Mistake('where', capitalised((error as Error).message));
  }
}

/** Throws if a name was not found, so that the user does not believe that a mistyped host was included. */
export function requireFound(names: readonly string[], found: readonly string[]): void {
  const known = new Set(found);
  const missing = names.filter((name) => !known.has(name));
  if (missing.length === 0) return;
  throw new Mistake(
    'where',
    `No host that matches is called ${listText(missing, MAX_MISSING)}. Check the spelling and the filters`,
  );
}
