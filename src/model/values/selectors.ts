import { BOUNDS } from '../bounds.ts';
import { ParseError } from '../refusal.ts';
import { parseQuantity } from './amounts.ts';
import { clipped, quote } from './quoting.ts';

export type LabelValue = string | number | boolean;
export type Labels = Readonly<Record<string, LabelValue>>;

type Ordering = '<' | '<=' | '>' | '>=';

/** One condition of a selector. `=` and `!=` are parsed as `in` and `notin` with one value. */
export type Requirement =
  | { readonly key: string; readonly operator: 'exists' | 'absent' }
  | { readonly key: string; readonly operator: 'in' | 'notin'; readonly values: readonly string[] }
  | { readonly key: string; readonly operator: Ordering; readonly bound: number };

/** A parsed label selector, such as `model=A100,vram>=40`. It matches when every requirement is met. */
export type Selector = readonly Requirement[];

/** Gives a selector the value under a key, or undefined if there is none. */
export type Lookup = (key: string) => LabelValue | undefined;

const KEY = /[\p{L}\p{N}_][\p{L}\p{N}_./:-]*/uy;
const OPERATOR = /==|!=|<=|>=|=|<|>|(?:notin|in)\b/y;
const BARE_VALUE = /[^\s,()=!<>"']+/y;
const QUOTED_VALUE = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'/sy;

export const LABEL_KEY = new RegExp(`^${KEY.source}$`, 'u');

class Scanner {
  private readonly text: string;
  private position = 0;

  constructor(text: string) {
    this.text = text;
  }

  take(pattern: RegExp): string | undefined {
    while (/\s/.test(this.text.charAt(this.position))) this.position++;
    pattern.lastIndex = this.position;
    const token = pattern.exec(this.text)?.[0];
    this.position += token?.length ?? 0;
    return token;
  }

  need(pattern: RegExp, what: string): string {
    return this.take(pattern) ?? this.fail(what);
  }

  fail(what: string): never {
    const rest = this.text.slice(this.position, this.position + 20);
    throw new ParseError(
      `expected ${what} ${rest ? `at ${JSON.stringify(rest)}` : 'at the end'}; a selector looks like model=A100,rack in (r1,r2),vram>=40,!broken,cpu_model="Xeon Gold"`,
    );
  }
}

function readValue(scanner: Scanner): string | undefined {
  return scanner.take(QUOTED_VALUE)?.slice(1, -1).replace(/\\(.)/gs, '$1') ?? scanner.take(BARE_VALUE);
}

function readSet(scanner: Scanner): string[] {
  const values: string[] = [];
  scanner.need(/\(/y, '"("');
  do values.push(readValue(scanner) ?? scanner.fail('a value'));
  while (scanner.take(/,/y));
  scanner.need(/\)/y, '"," or ")"');
  return values;
}

function readRequirement(scanner: Scanner): Requirement {
  if (scanner.take(/!/y)) return { key: scanner.need(KEY, 'a key'), operator: 'absent' };
  const key = scanner.need(KEY, 'a key');
  const operator = scanner.take(OPERATOR);
  if (operator === undefined) return { key, operator: 'exists' };
  if (operator === 'in' || operator === 'notin') return { key, operator, values: readSet(scanner) };
  const value = readValue(scanner) ?? '';
  if (operator === '=' || operator === '==') return { key, operator: 'in', values: [value] };
  if (operator === '!=') return { key, operator: 'notin', values: [value] };
  const bound = parseQuantity(value);
  if (bound === null)
    throw new ParseError(
      `${clipped(key)}${operator} needs a number, such as 40 or 256Gi, not ${quote(value)}`,
    );
  return { key, operator: operator as Ordering, bound };
}

/** Reads a Kubernetes label selector, with ordering and quotes. Empty text matches everything. */
export function parseSelector(text: string): Selector {
  if (text.length > BOUNDS.selectorLength) {
    throw new ParseError(`a selector has at most ${BOUNDS.selectorLength} characters (selectorLength)`);
  }
  if (text.trim() === '') return [];
  const scanner = new Scanner(text);
  const requirements: Requirement[] = [];
  do requirements.push(readRequirement(scanner));
  while (scanner.take(/,/y));
  scanner.need(/$/y, '"," or an operator');
  return requirements;
}

/** Writes a value so that a selector reads it back unchanged. */
export function quoteValue(value: LabelValue): string {
  const text = String(value);
  return /^[\w./:-]+$/.test(text) ? text : `"${text.replace(/["\\]/g, '\\$&')}"`;
}

function isAmong(value: LabelValue, values: readonly string[]): boolean {
  return typeof value === 'number'
    ? values.some((text) => parseQuantity(text) === value || text === String(value))
    : values.includes(String(value));
}

function isMet(requirement: Requirement, value: LabelValue | undefined): boolean {
  if (value === undefined) return requirement.operator === 'absent' || requirement.operator === 'notin';
  if ('values' in requirement) return isAmong(value, requirement.values) === (requirement.operator === 'in');
  if (!('bound' in requirement)) return requirement.operator === 'exists';
  const number = typeof value === 'number' ? value : parseQuantity(String(value));
  if (number === null) return false;
  if (number === requirement.bound) return requirement.operator.endsWith('=');
  return number < requirement.bound === requirement.operator.startsWith('<');
}

export function matches(selector: Selector, lookup: Lookup): boolean {
  return selector.every((requirement) => isMet(requirement, lookup(requirement.key)));
}

export function labelLookup(labels: Labels): Lookup {
  return (key) => (Object.hasOwn(labels, key) ? labels[key] : undefined);
}

function writeRequirement(requirement: Requirement): string {
  const { key, operator } = requirement;
  if ('bound' in requirement)
    return (
      key +
      operator +
      requirement.bound.toLocaleString('en', { useGrouping: false, maximumFractionDigits: 20 })
    );
  if (!('values' in requirement)) return operator === 'absent' ? `!${key}` : key;
  const values = requirement.values.map(quoteValue);
  if (values.length > 1) return `${key} ${operator} (${values.join(',')})`;
  return `${key}${operator === 'in' ? '=' : '!='}${values[0]}`;
}

/** Writes a selector in the API's syntax. */
export function writeSelector(selector: Selector): string {
  return selector.map(writeRequirement).join(',');
}
