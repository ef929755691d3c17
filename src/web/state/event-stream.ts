// The page's one stream of server events, which tells views when to reload.
import { useEffect, useRef } from 'preact/hooks';
import type { EventType } from '../../client/index.ts';
import { client } from './client.ts';
import { advanceClockTo } from './clock.ts';
import { refreshSession } from './session.ts';
import { Store } from './store.ts';

const RETRY_MS = 3000;

/** `unseen` is a change that has no event for this user, such as maintenance or another project's lease. */
type ChangeType = EventType | 'unseen';

export type EventPattern = ChangeType | 'lease.*' | 'waitlist.*' | 'job.*' | 'provider.*' | 'grant.*';

/** Every change that can affect free capacity. */
export const CALENDAR_CHANGES: readonly EventPattern[] = ['lease.*', 'job.*', 'provider.*', 'unseen'];

export const connection = new Store<'connecting' | 'live' | 'reconnecting'>('connecting');

const latestChange = new Store<{ readonly type: ChangeType } | undefined>(undefined);

function follow(signal: AbortSignal): void {
  if (signal.aborted) return;
  const onConnect = (): void => connection.set('live');
  const onReconnect = (): void => connection.set('reconnecting');
  const onUnseen = (): void => latestChange.set({ type: 'unseen' });
  const listen = async (): Promise<void> => {
    for await (const event of client.events.follow({}, { signal, onConnect, onUnseen, onReconnect })) {
      advanceClockTo(event.time);
      latestChange.set(event);
    }
  };
  listen().catch(() => {
    onReconnect();
    setTimeout(() => follow(signal), RETRY_MS);
  });
}

/**
 * Keeps the stream open, and returns a function that closes it. A hidden tab disconnects, because over
 * HTTP/1.1 a browser allows only six connections to a site across all of its tabs.
 */
export function openEventStream(): () => void {
  let stream = new AbortController();
  const close = (): void => {
    stream.abort();
    connection.set('connecting');
  };
  const followIfVisible = (): void => {
    close();
    stream = new AbortController();
    if (!document.hidden) follow(stream.signal);
  };
  const onVisibility = (): void => {
    followIfVisible();
    if (!document.hidden) void refreshSession();
  };
  followIfVisible();
  document.addEventListener('visibilitychange', onVisibility);
  return () => {
    document.removeEventListener('visibilitychange', onVisibility);
    close();
  };
}

function matches(pattern: EventPattern, type: ChangeType): boolean {
  return pattern.endsWith('*') ? type.startsWith(pattern.slice(0, -1)) : type === pattern;
}

/** Calls `listener` on each event that matches, while the component is mounted. */
export function useEvents(patterns: readonly EventPattern[], listener: () => void): void {
  const current = useRef({ patterns, listener });
  current.current = { patterns, listener };
  useEffect(
    () =>
      latestChange.subscribe(() => {
        const event = latestChange.value;
        if (event && current.current.patterns.some((pattern) => matches(pattern, event.type)))
          current.current.listener();
      }),
    [],
  );
}
