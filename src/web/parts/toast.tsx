import './toast.css';
import type { VNode } from 'preact';
import { Store, useStore } from '../state/store.ts';

const SHOWN_MS = 6000;
const MOST_SHOWN = 3;

const toasts = new Store<readonly { readonly id: number; readonly text: string }[]>([]);
let lastId = 0;

/** Says briefly that something was done, to screen readers too. An error belongs in a notice, which stays. */
export function toast(text: string): void {
  const id = ++lastId;
  toasts.set([...toasts.value, { id, text }].slice(-MOST_SHOWN));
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
