import { ParseError } from '../../model/refusal.ts';
import { parseQuantity } from '../../model/values/amounts.ts';
import { clipped, quote } from '../../model/values/quoting.ts';
import { LABEL_KEY, parseSelector, quoteValue, type Requirement } from '../../model/values/selectors.ts';
import { isBuiltIn, isSize, NAME_FIELDS, plainUnit, RECORD_FIELDS, SIZES, type Size } from './hosts.ts';

const OPERATORS = ['==', '!=', '<', '<=', '>', '>='] as const;
const EXAMPLE = '["and", [">=", "$vcpus", "8"], ["==", "$rack", "r1"]]';

interface Comparison {
  readonly operator: (typeof OPERATORS)[number];
  /** The field's name, without its `$`. */
  readonly field: string;
  readonly value: string;
}

/** Returns the name of the host that has an id. */
export type HostNamer = (id: string) => string | undefined;

function malformed(cause: string): ParseError {
  return new ParseError(`${cause}; an expression looks like ${EXAMPLE}`);
}

function comparisonsIn(term: unknown): Comparison[] {
  if (!Array.isArray(term)) throw malformed('expected a list');
  const [head, ...rest]: unknown[] = term;
  if (head === 'and' && rest.length > 0) return rest.flatMap(comparisonsIn);
  const operator = OPERATORS.find((known) => known === (head === '=' ? '==' : head));
  const [name, value] = rest;
  if (!operator) throw malformed(`expected one of ${OPERATORS.join(' ')}, or "and" with its terms`);
  if (rest.length !== 2) throw malformed(`${operator} takes a name and a value`);
  if (typeof name !== 'string' || !name.startsWith('$') || !LABEL_KEY.test(name.slice(1)))
    throw malformed('a name is $ and then letters, digits and _ . / : -');
  if (typeof value !== 'string' || value === '' || value.includes('\0') || !value.isWellFormed())
    throw malformed(`the value for ${clipped(name)} must be text in quotes, and not empty`);
  return [{ operator, field: name.slice(1), value }];
}

function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw malformed('it is not JSON');
  }
}

/** Parses one of Blazar's JSON expressions into the comparisons that a host must all pass. */
export function parseExpression(text: string): Comparison[] {
  const json = text.trim() === '' ? null : jsonIn(text);
  return json === null || (Array.isArray(json) && json.length === 0) ? [] : comparisonsIn(json);
}

/**
 * A host shows its sizes rounded down, so each whole number stands for a range. For example, `$vcpus == 8`
 * becomes `cpu>=8,cpu<9`.
 */
function sizeTerms(size: Size, { operator, value }: Comparison): string[] {
  if (!/^\d{1,9}(?:\.\d+)?$/.test(value))
    throw new ParseError(`$${size} is compared with a number, such as "8", not ${quote(value)}`);
  const key = SIZES[size].className;
  const from = Math.ceil(Number(value)) * plainUnit(size);
  const past = (Math.floor(Number(value)) + 1) * plainUnit(size);
  return {
    '==': [`${key}>=${from}`, `${key}<${past}`],
    '!=': from < past ? [key, `${key}!=${from}`] : [key],
    '<': [`${key}<${from}`],
    '<=': [`${key}<${past}`],
    '>': [`${key}>=${past}`],
    '>=': [`${key}>=${from}`],
  }[operator];
}

function labelTerms(key: string, { operator, field, value }: Comparison): string[] {
  const isEquality = operator === '==' || operator === '!=';
  if (isEquality && value === 'null' && isBuiltIn(field)) return [operator === '==' ? `!${key}` : key];
  if (!isEquality && parseQuantity(value) === null)
    throw new ParseError(`${operator} compares numbers, and ${quote(value)} is none; use == or !=`);
  const term = `${key}${operator === '==' ? '=' : operator}${quoteValue(value)}`;
  // A selector's != also matches a provider that lacks the key, and Blazar's does not.
  return operator === '!=' && key !== 'name' ? [key, term] : [term];
}

function termsOf(comparison: Comparison, nameOf: HostNamer): string[] {
  const { operator, field, value } = comparison;
  if (isSize(field)) return sizeTerms(field, comparison);
  if (field === 'id' && (operator === '==' || operator === '!=')) {
    const name = nameOf(value);
    if (name !== undefined) return labelTerms('name', { operator, field: 'name', value: name });
    throw new ParseError(`no host has the id ${quote(value)}; list the hosts to see which exist`);
  }
  if (RECORD_FIELDS.includes(field))
    throw new ParseError(
      `hosts cannot be chosen by ${operator} on $${field}; use a size, a name or a property`,
    );
  return labelTerms(NAME_FIELDS.includes(field) ? 'name' : field, comparison);
}

/**
 * Returns the selector that matches the same hosts. Keys are checked and values are quoted, so no text
 * becomes syntax.
 */
export function selectorOf(comparisons: readonly Comparison[], nameOf: HostNamer): string {
  return comparisons.flatMap((comparison) => termsOf(comparison, nameOf)).join(',');
}

function comparisonFor(requirement: Requirement): string[][] {
  const { key } = requirement;
  const size = (Object.keys(SIZES) as Size[]).find((each) => SIZES[each].className === key);
  const name = `$${size ?? (key === 'name' ? 'hypervisor_hostname' : key)}`;
  const shown = (value: string | number): string =>
    String(size ? (parseQuantity(String(value)) ?? 0) / plainUnit(size) : value);
  if ('bound' in requirement) return [[requirement.operator, name, shown(requirement.bound)]];
  if (!('values' in requirement) || requirement.values.includes('')) return [];
  const { operator, values } = requirement;
  if (operator === 'notin') return values.map((value) => ['!=', name, shown(value)]);
  return values.length === 1 ? values.map((value) => ['==', name, shown(value)]) : [];
}

/**
 * Converts a selector to an expression. It leaves out what an expression cannot say: sets, and tests for a
 * key.
 */
export function expressionOf(where: string): string {
  const terms = parseSelector(where).flatMap(comparisonFor);
  return terms.length === 0 ? '' : JSON.stringify(terms.length === 1 ? terms[0] : ['and', ...terms]);
}
