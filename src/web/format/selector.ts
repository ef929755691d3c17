// Reads, builds and describes selectors, which choose providers by their labels.

import type { Label, Labels } from '../../client/index.ts';
import { BOUNDS } from '../../model/bounds.ts';
import { modelLabelAmong } from '../../model/gpu-split.ts';
import { ParseError } from '../../model/refusal.ts';
import { isByteClass } from '../../model/values/amounts.ts';
import {
  parseSelector,
  type Requirement,
  type Selector,
  writeSelector,
} from '../../model/values/selectors.ts';
import { quantityText } from './amounts.ts';
import { listText } from './text.ts';

const ORDERINGS = { '<': 'under', '<=': 'at most', '>': 'over', '>=': 'at least' };

/** Returns undefined if the text is not a valid selector. */
export function tryParseSelector(text: string): Selector | undefined {
  try {
    return parseSelector(text);
  } catch (error) {
    if (error instanceof ParseError) return undefined;
    throw error;
  }
}

/** Formats a label's value, which may be empty. */
export function valueText(value: string): string {
  return value.trim() === '' ? '(blank)' : value;
}

/** Describes a requirement: `model: A100 or H100`, `vram at least 40`, `no gpu`. */
export function requirementText(requirement: Requirement): string {
  const { key, operator } = requirement;
  if ('bound' in requirement)
    return `${key} ${ORDERINGS[requirement.operator]} ${quantityText(key, requirement.bound)}`;
  if (!('values' in requirement)) return `${operator === 'absent' ? 'no' : 'has'} ${key}`;
  const values = requirement.values.map((value) =>
    isByteClass(key) && /^\d+$/.test(value) ? quantityText(key, Number(value)) : valueText(value),
  );
  return `${key}: ${operator === 'in' ? '' : 'not '}${values.length > 3 ? listText(values, 2) : values.join(' or ')}`;
}

export function modelLabel({ labels }: Pick<Labels, 'labels'>): Label | undefined {
  return modelLabelAmong(labels);
}

/** Joins selectors into one that requires all of them. */
export function joinSelectors(...selectors: readonly (string | undefined)[]): string | undefined {
  return selectors.filter(Boolean).join(',') || undefined;
}

/** Selects the named providers that match `where`. It returns undefined if that would be too long. */
export function selectorForNames(providers: readonly string[], where?: string): string | undefined {
  const selector =
    joinSelectors(where, writeSelector([{ key: 'name', operator: 'in', values: providers }])) ?? '';
  return selector.length <= BOUNDS.selectorLength ? selector : undefined;
}

/** Describes a selector: `model: H100, vram at least 40`. */
export function selectorText(where: string): string {
  return tryParseSelector(where)?.map(requirementText).join(', ') ?? where;
}
