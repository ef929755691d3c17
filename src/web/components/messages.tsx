// Messages to the user: notices, which stay in the page, and toasts, which disappear.

import type { ComponentChildren, VNode } from 'preact';
import { isLoopback } from '../../model/host-commands.ts';
import { ConflictError } from '../format/conflicts.ts';
import { errorText, isUnknownOutcome } from '../format/errors.ts';
import { lateFailure, useAction } from '../state/action.ts';
import { currentZone, useZone } from '../state/preferences.ts';
import { changesUnderWay } from '../state/sending.ts';
import { Store, useStore } from '../state/store.ts';
import { Icon, type IconName } from './icon.tsx';
import type { Tone } from './indicators.tsx';
import { useMistakesAtFields } from './mistakes.ts';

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
  const { isAtFields, isMarked } = useMistakesAtFields(error);
  if (error === undefined || (isAtFields && !isMarked)) return null;
  if (error instanceof ConflictError)
    return (
      <Notice tone="warn" isAlert title="It changed meanwhile, so nothing was done">
        {error.differences.map(({ title, from, to }) => (
          <p key={title}>
            {title}: {from} → <strong>{to}</strong>
          </p>
        ))}
        <p>If you still want your change, try again.</p>
      </Notice>
    );
  return (
    <Notice tone={isUnknownOutcome(error) ? 'warn' : 'bad'} isAlert>
      <p>{isAtFields ? 'Nothing was saved. Correct the marked field.' : errorText(error, zone)}</p>
    </Notice>
  );
}

/** Warns that a link or a command with this page's loopback address will not work on another computer. */
export function LoopbackWarning(): VNode | null {
  if (!isLoopback(location.href)) return null;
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
/** A toast with a button stays long enough to reach it. */
const SHOWN_WITH_BUTTON_MS = 20_000;
const MAX_SHOWN = 3;

interface Toast {
  readonly id: number;
  readonly text: string;
  readonly undo?: (() => Promise<unknown>) | undefined;
  /** An error stays until it is dismissed. */
  readonly isError?: boolean;
}

const toasts = new Store<readonly Toast[]>([]);
let lastId = 0;

function show(content: Omit<Toast, 'id'>): number {
  toasts.set([...toasts.value, { id: ++lastId, ...content }].slice(-MAX_SHOWN));
  return lastId;
}

function dismiss(id: number): void {
  toasts.set(toasts.value.filter((each) => each.id !== id));
}

/** Briefly announces that something was done. An error belongs in a notice, which stays. */
export function toast(text: string, undo?: () => Promise<unknown>): void {
  const id = show({ text, undo });
  setTimeout(() => dismiss(id), undo ? SHOWN_WITH_BUTTON_MS : SHOWN_MS);
}

lateFailure.subscribe(() => show({ text: errorText(lateFailure.value, currentZone.value), isError: true }));

/** Shows that a change is on its way. */
export function Sending(): VNode {
  return (
    <span class="sending">
      <span class="spinner" />
      Sending…
    </span>
  );
}

function ToastLine({ id, text, undo, isError }: Toast): VNode {
  const action = useAction(async () => {
    dismiss(id);
    await undo?.();
  });
  return (
    <p class="toast">
      {text}
      {undo && (
        <button type="button" onClick={() => action.run()}>
          Undo
        </button>
      )}
      {isError && (
        <button type="button" onClick={() => dismiss(id)}>
          Dismiss
        </button>
      )}
    </p>
  );
}

export function Toasts(): VNode {
  return (
    <div class="toasts" aria-live="polite">
      {useStore(toasts).map((each) => (
        <ToastLine key={each.id} {...each} />
      ))}
      {useStore(changesUnderWay) > 0 && (
        <p class="toast-sending">
          <Sending />
        </p>
      )}
    </div>
  );
}
