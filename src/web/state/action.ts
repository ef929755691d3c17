import { useRef, useState } from 'preact/hooks';
import { LeaseholdError, type PostOptions, UnreachableError } from '../../client/index.ts';

const RETRY_AFTER_MS = [300, 1500];

export interface Action<Inputs extends unknown[]> {
  /** Never throws, and does nothing while it is busy. */
  run(...inputs: Inputs): Promise<void>;
  readonly isBusy: boolean;
  /** What the last run threw. */
  readonly error: unknown;
  clear(): void;
}

/** Something that a person sets off, such as a form's submission. */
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

/** The keys of the requests whose outcome is not known, by request. */
const pendingKeys = new Map<string, string>();

function mayHaveHappened(error: unknown): boolean {
  return error instanceof UnreachableError || (error instanceof LeaseholdError && error.status >= 500);
}

/**
 * Sends a POST so that it happens once: `postOnce(client.leases.create, body)`. After a lost reply it
 * retries with the same idempotency key, and so does a person who sends the same body again.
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
