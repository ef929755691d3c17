import { quantityText } from '../../format/amounts.ts';

/** A mean needs no more than one decimal. */
export function meanText(className: string, amount: number): string {
  return quantityText(className, Math.round(amount * 10) / 10);
}

/** It says 0% and 100% only where they are true. */
export function percentText(part: number, total: number): string {
  const percent = total > 0 ? (100 * part) / total : 0;
  if (percent > 0 && percent < 1) return '<1%';
  return percent > 99 && percent < 100 ? '>99%' : `${Math.round(percent)}%`;
}
