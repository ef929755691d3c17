import { type Command, Option } from 'commander';
import { ParseError } from '../model/refusal.ts';
import { isoDuration, parseDuration } from '../model/time/durations.ts';
import { parseAmount } from '../model/values/amounts.ts';
import { quote } from '../model/values/quoting.ts';
import { type LabelValue, parseSelector } from '../model/values/selectors.ts';
import { usageFailure } from './failure.ts';

/** Declares a flag that takes a value. If `read` refuses the value, the error names the flag. */
export function flag(usage: string, description: string): Option;
export function flag<T>(usage: string, description: string, read: Reader<T>): Option;
export function flag(usage: string, description: string, read = once<unknown>(String)): Option {
  const option = new Option(usage, description);
  return option.argParser((text, previous) => parseForFlag(option.long ?? usage, () => read(text, previous)));
}

export function withFlags(command: Command, ...options: readonly Option[]): Command {
  for (const option of options) command.addOption(option);
  return command;
}

export function whereFlag(what: string): Option {
  return flag('-w, --where <selector>', `only ${what} that match, such as "model=A100,vram>=40"`, selector);
}

export function labelFlag(): Option {
  return flag('-l, --label <key=value>', 'set a label (repeatable)', each(label));
}

export function removeLabelFlag(): Option {
  return flag('--remove-label <key>', 'remove a label (repeatable)', words);
}

/** Reads a flag's text. `previous` is what an earlier use of the same flag gave. */
export type Reader<T> = (text: string, previous: T | undefined) => T;

/** Runs a parser, and turns its ParseError into a usage failure that names `flag`. */
export function parseForFlag<T>(flag: string, parse: () => T): T {
  try {
    return parse();
  } catch (error) {
    throw error instanceof ParseError ? usageFailure(`${flag}: ${error.message}`) : error;
  }
}

/** Makes the reader of a flag that may be repeated. The values are collected in a list. */
export function each<T>(read: (text: string) => T): Reader<T[]> {
  return (text, previous = []) => [...previous, read(text)];
}

/**
 * Makes the reader of a flag that may be given only once. A second value would otherwise replace the first
 * silently.
 */
export function once<T>(read: (text: string) => T, remedy = 'keep one'): Reader<T> {
  return (text, previous) => {
    if (previous !== undefined) throw new ParseError(`it is given twice; ${remedy}`);
    return read(text);
  };
}

export function words(text: string, previous: string[] = []): string[] {
  return [...previous, ...text.split(',').map((word) => word.trim())];
}

export function integer(text: string): number {
  if (/^-?\d{1,15}$/.test(text.trim())) return Number(text);
  throw new ParseError(`${quote(text)} is not a whole number; write it like 4`);
}

export function atLeast(least: number): (text: string) => number {
  return (text) => {
    if (integer(text) >= least) return integer(text);
    throw new ParseError(`it must be at least ${least}`);
  };
}

export function oneOf<T extends string>(choices: readonly T[]): (text: string) => T {
  return (text) => {
    const choice = choices.find((word) => word === text.toLowerCase());
    if (choice) return choice;
    throw new ParseError(`${quote(text)} is not one of ${choices.join(', ')}`);
  };
}

/** Reads a typed duration, and returns it in ISO 8601, as the API takes it. */
export function duration(text: string): string {
  return isoDuration(parseTypedDuration(text));
}

/** Checks a selector. When the flag is repeated, the selectors are joined, so that all of them must match. */
export function selector(text: string, previous?: string): string {
  parseSelector(text);
  return [previous, text.trim()].filter(Boolean).join(',');
}

export function amountOf(className: string): (text: string) => string {
  return (text) => {
    parseAmount(className, text);
    return text;
  };
}

export function pair(text: string, example: string): [key: string, value: string] {
  const at = text.indexOf('=');
  if (at < 1) throw new ParseError(`${quote(text)} is not a pair; write it like ${example}`);
  return [text.slice(0, at).trim(), text.slice(at + 1).trim()];
}

export function resource(text: string): [className: string, amount: string] {
  const [className, amount] = pair(text, 'storage=20Ti');
  return [className, amountOf(className)(amount)];
}

/**
 * Reads `key=value`. The value becomes a number or a boolean only if it would be written back the same, so
 * `007` stays text.
 */
function label(text: string): [key: string, value: LabelValue] {
  const [key, value] = pair(text, 'model=A100');
  if (value === 'true' || value === 'false') return [key, value === 'true'];
  return [key, Number.isFinite(Number(value)) && String(Number(value)) === value ? Number(value) : value];
}

/** Turns entries into a map for a request. Returns undefined if there are none. */
export function mapFrom<T>(entries: readonly (readonly [string, T])[] = []): Record<string, T> | undefined {
  const keys = entries.map(([key]) => key);
  const repeated = keys.find((key, index) => keys.indexOf(key) !== index);
  if (repeated !== undefined) throw usageFailure(`${quote(repeated)} is given twice; keep one`);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** Returns a map for a PATCH, in which null removes a key. */
export function patchFrom<T>(
  entries: readonly (readonly [string, T])[] = [],
  removed: readonly string[] = [],
): Record<string, T | null> | undefined {
  return mapFrom<T | null>([...entries, ...removed.map((key) => [key, null] as const)]);
}

export function isEmpty(body: object): boolean {
  return Object.values(body).every((value) => value === undefined);
}

export function requireChange<T extends object>(patch: T, example: string): T {
  if (isEmpty(patch)) throw usageFailure(`Say what to change, such as ${example}. --help lists the flags.`);
  return patch;
}

const UNIT_WORD = /(?<=\d) *(weeks?|days?|hours?|hrs?|minutes?|mins?|seconds?|secs?)(?![a-z])/gi;

/**
 * Returns a duration in seconds. It reads the API's forms, and also whole words such as `2 days` or `1 hour
 * 30 min`.
 */
export function parseTypedDuration(text: string): number {
  return parseDuration(text.replace(UNIT_WORD, (_, word: string) => word.charAt(0).toLowerCase()));
}

/** Formats examples for `addHelpText('after', …)`. A line that starts with `#` explains the next line. */
export function examples(...lines: readonly string[]): string {
  return `\nExamples:\n${lines.map((line) => `  ${line}`).join('\n')}`;
}
