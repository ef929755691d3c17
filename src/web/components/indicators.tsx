// Small elements that show a state at a glance: badges, tags, a progress bar and a countdown.
import type { ComponentChildren, VNode } from 'preact';
import { capitalised, numberText } from '../format/text.ts';
import { durationText, HOUR, MINUTE, secondsOf } from '../format/time.ts';
import { useNow } from '../state/clock.ts';

export type Tone = 'neutral' | 'good' | 'info' | 'warn' | 'bad';

const STATUSES: readonly (readonly [Tone, readonly string[]])[] = [
  ['good', ['active', 'running', 'up', 'booked']],
  ['info', ['pending', 'starting', 'queued', 'shelved', 'ongoing']],
  ['warn', ['held', 'ending', 'reclaiming', 'draining', 'preempted']],
  ['bad', ['failed', 'declined', 'down', 'unreachable', 'quarantined', 'degraded']],
];

export function Badge({ tone = 'neutral', children }: { tone?: Tone; children: ComponentChildren }): VNode {
  return <span class={`badge tone-${tone}`}>{children}</span>;
}

/** Shows the status of a lease, a series, a job or a provider. */
export function StatusBadge({ status }: { status: string }): VNode {
  const [tone] = STATUSES.find(([, statuses]) => statuses.includes(status)) ?? [];
  return <Badge tone={tone}>{capitalised(status)}</Badge>;
}

interface TagsProps {
  readonly values: Readonly<Record<string, string | number | boolean>>;
  readonly most?: number;
}

/** Shows names with their values, such as labels or roles. */
export function Tags({ values, most = Infinity }: TagsProps): VNode | null {
  const entries = Object.entries(values);
  if (entries.length === 0) return null;
  return (
    <ul class="tags">
      {entries.slice(0, most).map(([name, value]) => (
        <li key={name}>
          {String(value) === 'true' ? (
            name
          ) : (
            <>
              <span class="muted">{name}</span> {String(value)}
            </>
          )}
        </li>
      ))}
      {entries.length > most && <li>{numberText(entries.length - most)} more</li>}
    </ul>
  );
}

interface ProgressBarProps {
  /** The bar's name for screen readers. */
  readonly label: string;
  readonly value: number;
  readonly max: number;
  /** Shows the bar in the warning colour, because little is left. */
  readonly isLow?: boolean;
}

export function ProgressBar({ label, value, max, isLow }: ProgressBarProps): VNode {
  return <progress class="bar" aria-label={label} data-low={isLow} max={max || 1} value={value} />;
}

/** Formats the time left with units (`4m 05s`), so that nobody reads it as a time of day. */
function clockText(seconds: number): string {
  if (seconds >= HOUR) return durationText(seconds);
  return `${Math.floor(seconds / MINUTE)}m ${String(seconds % MINUTE).padStart(2, '0')}s`;
}

/** Counts down to an instant, by the server's clock. */
export function Countdown({ to }: { to: string }): VNode {
  const left = Math.max(0, secondsOf(to) - useNow(1));
  return (
    <span class="countdown" role="timer">
      {clockText(left)}
    </span>
  );
}
