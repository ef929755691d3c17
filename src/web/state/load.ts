// Hooks that load data from the server and keep it up to date.

import { useEffect, useMemo, useState } from 'preact/hooks';
import type { Labels } from '../../client/index.ts';
import { client } from './client.ts';
import { connection, type EventPattern, useEvents } from './event-stream.ts';

/** The least time between the end of one refresh and the start of the next. */
const REFRESH_GAP_MS = 400;

export interface Load<T> {
  /** The latest data. It stays while the next load runs, so that nothing flickers. */
  readonly data: T | undefined;
  readonly error: unknown;
  /** True until the answer for the current `inputs` has arrived. A refresh does not set it. */
  readonly isLoading: boolean;
  reload(): void;
}

interface Outcome<T> {
  readonly by?: object;
  readonly data?: T | undefined;
  readonly error?: unknown;
}

/** Runs one load at a time. All requests that come during a load are answered by one further load. */
function coalesced(run: () => Promise<void>, signal: AbortSignal): () => Promise<void> {
  let isWanted = false;
  let isRunning = false;
  return async () => {
    isWanted = true;
    if (isRunning) return;
    isRunning = true;
    while (isWanted && !signal.aborted) {
      isWanted = false;
      await run();
      await new Promise((rested) => setTimeout(rested, REFRESH_GAP_MS));
    }
    isRunning = false;
  };
}

/**
 * Loads data, as in `useLoad((signal) => client.leases.get(id, { signal }), [id], ['lease.*'])`.
 * It loads again when:
 * - `inputs` change,
 * - an event in `refreshOn` arrives, or
 * - the event stream reconnects, if `refreshOn` is not empty or the last load failed.
 */
export function useLoad<T>(
  load: (signal: AbortSignal) => Promise<T>,
  inputs: readonly unknown[],
  refreshOn: readonly EventPattern[] = [],
): Load<T> {
  const [outcome, setOutcome] = useState<Outcome<T>>({});
  const loader = useMemo(() => {
    const stop = new AbortController();
    const run = async (): Promise<void> => {
      try {
        const data = await load(stop.signal);
        if (!stop.signal.aborted) setOutcome({ by: stop, data });
      } catch (error) {
        if (!stop.signal.aborted)
          setOutcome((last) => ({ by: stop, data: last.by === stop ? last.data : undefined, error }));
      }
    };
    return { stop, reload: coalesced(run, stop.signal) };
  }, [...inputs]);
  const wantsReconnection = refreshOn.length > 0 || outcome.error !== undefined;
  useEffect(() => {
    void loader.reload();
    return () => loader.stop.abort();
  }, [loader]);
  useEffect(
    () => connection.subscribe(() => wantsReconnection && connection.value === 'live' && loader.reload()),
    [loader, wantsReconnection],
  );
  useEvents(refreshOn, loader.reload);
  const isLoading = outcome.by !== loader.stop;
  return {
    data: outcome.data,
    error: isLoading ? undefined : outcome.error,
    isLoading,
    reload: loader.reload,
  };
}

/** Reloads while the tab is visible. Use it for changes that have no event, such as a job's output. */
export function usePoll(reload: () => void, everySeconds = 30): void {
  useEffect(() => {
    const timer = setInterval(() => document.hidden || reload(), everySeconds * 1000);
    return () => clearInterval(timer);
  }, [reload, everySeconds]);
}

/** Loads the labels and resource classes of all providers, and keeps them up to date. */
export function useSiteLabels(): Load<Labels> {
  return useLoad((signal) => client.labels({}, { signal }), [], ['provider.*']);
}
