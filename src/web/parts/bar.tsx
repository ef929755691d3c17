import './bar.css';
import type { VNode } from 'preact';

interface BarProps {
  /** Its name for screen readers. */
  readonly label: string;
  readonly value: number;
  readonly max: number;
  /** Little is left of what it measures. */
  readonly isLow?: boolean;
}

export function Bar({ label, value, max, isLow }: BarProps): VNode {
  return <progress class="bar" aria-label={label} data-low={isLow} max={max || 1} value={value} />;
}
