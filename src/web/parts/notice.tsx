import './notice.css';
import type { ComponentChildren, VNode } from 'preact';
import { errorText } from '../format/errors.ts';
import { useZone } from '../state/zone.ts';
import type { Tone } from './badge.tsx';
import { Icon, type IconName } from './icon.tsx';

const ICONS: Record<Tone, IconName> = {
  neutral: 'info',
  info: 'info',
  good: 'check',
  warn: 'alert',
  bad: 'alert',
};

interface NoticeProps {
  readonly tone?: Tone;
  readonly title?: string | undefined;
  /** Read out as soon as it appears. */
  readonly isAlert?: boolean;
  readonly children?: ComponentChildren;
}

/** A message in the flow of the page. */
export function Notice({ tone = 'info', title, isAlert, children }: NoticeProps): VNode {
  return (
    <div class={`notice tone-${tone}`} role={isAlert ? 'alert' : undefined}>
      <Icon name={ICONS[tone]} />
      <div class="stack tight">
        {title && <strong>{title}</strong>}
        {children}
      </div>
    </div>
  );
}

/** What an action threw, if it threw. */
export function ErrorNotice({ error }: { error: unknown }): VNode | null {
  const zone = useZone();
  if (error === undefined) return null;
  return (
    <Notice tone="bad" isAlert>
      <p>{errorText(error, zone)}</p>
    </Notice>
  );
}
