import type { Difference } from '../../../importers/plan.ts';
import { classTitle, quantityText } from '../../format/amounts.ts';
import { durationText } from '../../format/time.ts';

const DURATIONS = new Map([
  ['cleaningTime', 'Cleaning time'],
  ['reclaimMargin', 'Reclaim margin'],
  ['openWithin', 'Open within'],
  ['confirmWithin', 'Confirm within'],
]);

function classIn(field: string): string | undefined {
  return /^resources\.(.+)$/.exec(field)?.[1];
}

/** `CPUs: 8 → 16`. */
export function differenceText({ field, from, to }: Difference): string {
  const className = classIn(field);
  const show = (value: Difference['to']): string => {
    if (value === null) return 'none';
    if (className) return quantityText(className, Number(value));
    return DURATIONS.has(field) ? durationText(String(value)) : String(value);
  };
  const title = className ? classTitle(className) : (DURATIONS.get(field) ?? field.replace(/^labels\./, ''));
  return `${title}: ${show(from)} → ${show(to)}`;
}

/** Whether the provider has less to give afterwards. */
export function isLoss({ field, from, to }: Difference): boolean {
  if (field === 'status') return to === 'down';
  return classIn(field) !== undefined && Number(to) < Number(from);
}
