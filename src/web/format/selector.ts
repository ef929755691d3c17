import { ParseError } from '../../model/refusal.ts';
import { isByteClass } from '../../model/values/amounts.ts';
import { parseSelector, quoteValue, type Requirement, type Selector } from '../../model/values/selectors.ts';
import { quantityText } from './amounts.ts';
import { listed } from './words.ts';

const ORDERINGS = { '<': 'under', '<=': 'at most', '>': 'over', '>=': 'at least' };

/** Undefined if the text is not a selector. */
export function selectorIn(text: string): Selector | undefined {
  try {
    return parseSelector(text);
  } catch (error) {
    if (error instanceof ParseError) return undefined;
    throw error;
  }
}

function written(requirement: Requirement): string {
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

/** As the API reads it. */
export function writeSelector(selector: Selector): string {
  return selector.map(written).join(',');
}

/** A label's value may be empty. */
export function valueText(value: string): string {
  return value.trim() === '' ? '(blank)' : value;
}

/** `model: A100 or H100`, `vram at least 40`, `no gpu`. */
export function requirementText(requirement: Requirement): string {
  const { key, operator } = requirement;
  if ('bound' in requirement)
    return `${key} ${ORDERINGS[requirement.operator]} ${quantityText(key, requirement.bound)}`;
  if (!('values' in requirement)) return `${operator === 'absent' ? 'no' : 'has'} ${key}`;
  const values = requirement.values.map((value) =>
    isByteClass(key) && /^\d+$/.test(value) ? quantityText(key, Number(value)) : valueText(value),
  );
  return `${key}: ${operator === 'in' ? '' : 'not '}${values.length > 3 ? listed(values, 2) : values.join(' or ')}`;
}
