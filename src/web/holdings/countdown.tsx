import type { VNode } from 'preact';
import { durationText, HOUR, MINUTE, secondsOf } from '../format/time.ts';
import { useNow } from '../state/now.ts';

/** With units, so that it is not read as a time of day. */
function clockText(seconds: number): string {
  if (seconds >= HOUR) return durationText(seconds);
  return `${Math.floor(seconds / MINUTE)}m ${String(seconds % MINUTE).padStart(2, '0')}s`;
}

/** The time that is left until an instant, by the site's clock. */
export function Countdown({ to }: { to: string }): VNode {
  const left = Math.max(0, secondsOf(to) - useNow(1));
  return (
    <span class="countdown" role="timer">
      {clockText(left)}
    </span>
  );
}
