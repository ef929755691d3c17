// Runs the changes that a user asks for, and makes sure that a retried one happens only once.
import { useRef, useState } from 'preact/hooks';
import { LeaseholdError, type PostOptions, UnreachableError } from '../../client/index.ts';

const RETRY_AFTER_MS = [300, 1500];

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
  async function run(...inputs: Inputs): Promise<void> {
    if (isRunning.current) return;
    isRunning.current = true;
    setState({ isBusy: true });
    try {
      await act(...inputs);
      setState({ isBusy: false });
    } catch (error) {
      setState({ isBusy: false, error });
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

/** The idempotency key of each request whose outcome is unknown, by request body. */
const pendingKeys = new Map<string, string>();

function mayHaveHappened(error: unknown): boolean {
  return error instanceof UnreachableError || (error instanceof LeaseholdError && error.status >= 500);
}

/**
 * Sends a POST that takes effect only once: `postOnce(client.leases.create, body)`. After a lost reply it
 * retries with the same idempotency key. The key is also reused if the user submits the same body again.
 */
export async function postOnce<Body, Made>(
  post: (body: Body, options: PostOptions) => Promise<Made>,
  body: Body,
): Promise<Made> {
  const request = JSON.stringify(body);
  // `randomUUID` is missing on plain HTTP.
  const idempotencyKey = pendingKeys.get(request) ?? crypto.getRandomValues(new Uint32Array(4)).join('-');
  pendingKeys.set(request, idempotencyKey);
  for (let attempt = 0; ; attempt++) {
    try {
      const made = await post(body, { idempotencyKey });
      pendingKeys.delete(request);
      return made;
    } catch (error) {
      const waitMs = RETRY_AFTER_MS[attempt];
      if (!mayHaveHappened(error) || waitMs === undefined) throw error;
      await new Promise((waited) => setTimeout(waited, waitMs));
    }
  }
}
