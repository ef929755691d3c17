// Messages to the user: notices, which stay in the page, and toasts, which disappear.
import type { ComponentChildren, VNode } from 'preact';
import { errorText } from '../format/errors.ts';
import { useZone } from '../state/preferences.ts';
import { Store, useStore } from '../state/store.ts';
import { Icon, type IconName } from './icon.tsx';
import type { Tone } from './indicators.tsx';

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
  /** Makes a screen reader announce the notice as soon as it appears. */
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

/** Shows an action's error. It renders nothing if `error` is undefined. */
export function ErrorNotice({ error }: { error: unknown }): VNode | null {
  const zone = useZone();
  if (error === undefined) return null;
  return (
    <Notice tone="bad" isAlert>
      <p>{errorText(error, zone)}</p>
    </Notice>
  );
}

/** Warns that a link or a command with this page's loopback address will not work on another computer. */
export function LoopbackWarning(): VNode | null {
  if (!/^(?:localhost|127\.[\d.]+|\[::1\])$/.test(location.hostname)) return null;
  return (
    <Notice tone="warn">
      <p>
        The address {location.host} works only on this computer. For any other, put the site’s public address
        in its place.
      </p>
    </Notice>
  );
}

const SHOWN_MS = 6000;
const MAX_SHOWN = 3;

const toasts = new Store<readonly { readonly id: number; readonly text: string }[]>([]);
let lastId = 0;

/** Briefly announces that something was done. An error belongs in a notice, which stays. */
export function toast(text: string): void {
  const id = ++lastId;
  toasts.set([...toasts.value, { id, text }].slice(-MAX_SHOWN));
  setTimeout(() => toasts.set(toasts.value.filter((each) => each.id !== id)), SHOWN_MS);
}

export function Toasts(): VNode {
  return (
    <div class="toasts" aria-live="polite">
      {useStore(toasts).map(({ id, text }) => (
        <p key={id} class="toast">
          {text}
        </p>
      ))}
    </div>
  );
}
