import type { VNode } from 'preact';
import { DAY, durationText, HOUR, MINUTE, secondsOf } from '../format/time.ts';
import { useNow } from '../state/now.ts';

function clockText(seconds: number): string {
  if (seconds >= DAY) return durationText(seconds);
  const padded = (count: number): string => String(Math.floor(count) % 60).padStart(2, '0');
  const hours = Math.floor(seconds / HOUR);
  const minutes = hours > 0 ? `${hours}:${padded(seconds / MINUTE)}` : Math.floor(seconds / MINUTE);
  return `${minutes}:${padded(seconds)}`;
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
