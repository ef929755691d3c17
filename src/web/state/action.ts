// Runs what a user asks for, and keeps its progress and its error.
import { useEffect, useRef, useState } from 'preact/hooks';
import { Store } from './store.ts';

/** The latest error of an action whose component is gone, such as a dialog that was closed meanwhile. */
export const lateFailure = new Store<unknown>(undefined);

export interface Action<Inputs extends unknown[]> {
  /** Starts the action, unless it is already running. It never throws. */
  run(...inputs: Inputs): Promise<void>;
  readonly isBusy: boolean;
  /** The error of the last run, if it failed. */
  readonly error: unknown;
  clear(): void;
}

/** Tracks the progress and the error of something that the user starts, such as submitting a form. */
export function useAction<Inputs extends unknown[]>(
  act: (...inputs: Inputs) => Promise<unknown>,
): Action<Inputs> {
  const [state, setState] = useState<{ isBusy: boolean; error?: unknown }>({ isBusy: false });
  const isRunning = useRef(false);
  const isGone = useRef(false);
  useEffect(
    () => () => {
      isGone.current = true;
    },
    [],
  );
  async function run(...inputs: Inputs): Promise<void> {
    if (isRunning.current) return;
    isRunning.current = true;
    setState({ isBusy: true });
    try {
      await act(...inputs);
      setState({ isBusy: false });
    } catch (error) {
      if (isGone.current) lateFailure.set(error);
      else setState({ isBusy: false, error });
    }
    isRunning.current = false;
  }
  return {
    run,
    isBusy: state.isBusy,
    error: state.error,
    clear: () => setState({ isBusy: isRunning.current }),
  };
}
