import { useEffect, useMemo, useState } from 'preact/hooks';
import { connection, type EventPattern, useEvents } from './event-stream.ts';

/** The least time between the end of one refresh and the start of the next. */
const REFRESH_GAP_MS = 400;

export interface Load<T> {
  /** The last that arrived. It stays while the next is on its way, so nothing flickers. */
  readonly data: T | undefined;
  readonly error: unknown;
  /** True until the answer for the present `inputs` is in. A refresh does not count. */
  readonly isLoading: boolean;
  reload(): void;
}

interface Outcome<T> {
  readonly by?: object;
  readonly data?: T | undefined;
  readonly error?: unknown;
}

/** Runs one load at a time. However many are asked for meanwhile, one more follows. */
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
 * Loads data, and again when `inputs` change, on an event in `refreshOn`, and after a gap in the stream that it may have suffered from:
 * `useLoad((signal) => client.leases.get(id, { signal }), [id], ['lease.*'])`.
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

/** For what no event tells of: a renewal, an estimate, a job's output, or what time alone changes. */
export function usePoll(reload: () => void, everySeconds = 30): void {
  useEffect(() => {
    const timer = setInterval(() => document.hidden || reload(), everySeconds * 1000);
    return () => clearInterval(timer);
  }, [reload, everySeconds]);
}
