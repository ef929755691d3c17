import './badge.css';
import type { ComponentChildren, VNode } from 'preact';
import { capitalised } from '../format/words.ts';

export type Tone = 'neutral' | 'good' | 'info' | 'warn' | 'bad';

const STATUSES: readonly (readonly [Tone, readonly string[]])[] = [
  ['good', ['active', 'running', 'up']],
  ['info', ['pending', 'starting', 'queued', 'shelved', 'ongoing']],
  ['warn', ['held', 'ending', 'reclaiming', 'draining', 'preempted']],
  ['bad', ['failed', 'down', 'unreachable', 'degraded']],
];

export function Badge({ tone = 'neutral', children }: { tone?: Tone; children: ComponentChildren }): VNode {
  return <span class={`badge tone-${tone}`}>{children}</span>;
}

/** The status of a lease, a series, a job or a provider. */
export function StatusBadge({ status }: { status: string }): VNode {
  const [tone] = STATUSES.find(([, statuses]) => statuses.includes(status)) ?? [];
  return <Badge tone={tone}>{capitalised(status)}</Badge>;
}
