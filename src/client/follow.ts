import { isTransient } from './errors.ts';
import type { CallOptions, Transport } from './transport.ts';
import type { EventQuery, LeaseholdEvent, Page } from './types.ts';

const FIRST_WAIT_MS = 100;
const LONGEST_WAIT_MS = 5000;
const UNSEEN_COMMENT = ': unseen change';

/** Which events to follow. Without `after`, the stream starts now. */
export type FollowQuery = Pick<EventQuery, 'after' | 'type'>;

export interface FollowOptions extends CallOptions {
  /** Called each time that the stream opens. */
  readonly onConnect?: (() => void) | undefined;
  /** Called when something changed that has no event here, such as another project's lease. */
  readonly onUnseen?: (() => void) | undefined;
  /** Called before each attempt to reconnect, with the error that made it necessary, if there was one. */
  readonly onReconnect?: ((error?: Error) => void) | undefined;
}

function pause(ms: number, signal: AbortSignal | undefined): Promise<void> {
  return new Promise((resolve) => {
    const wake = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', wake);
      resolve();
    };
    const timer = setTimeout(wake, ms);
    signal?.addEventListener('abort', wake);
  });
}

/** Yields the events of one connection. The server writes each event's JSON on a single `data:` line. */
async function* eventsIn(
  transport: Transport,
  response: Response,
  options: FollowOptions,
): AsyncGenerator<LeaseholdEvent, void> {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  if (!reader) return;
  const cancel = (): void => void reader.cancel().catch(() => undefined);
  options.signal?.addEventListener('abort', cancel);
  try {
    for (let unfinished = ''; !options.signal?.aborted; ) {
      const chunk = await transport.overNetwork(options, () => reader.read());
      if (chunk.done) return;
      const lines = (unfinished + chunk.value).split('\n');
      unfinished = lines.pop() ?? '';
      for (const line of lines) {
        if (line.startsWith('data:')) yield JSON.parse(line.slice('data:'.length));
        else if (line === UNSEEN_COMMENT) options.onUnseen?.();
      }
    }
  } finally {
    options.signal?.removeEventListener('abort', cancel);
    cancel();
  }
}

/**
 * Yields each event once and in order, until the signal aborts. A server that cannot be reached at first is
 * an error; one that goes away later is waited for, and asked for what was missed.
 */
export async function* follow(
  transport: Transport,
  { after, type }: FollowQuery = {},
  { signal, onConnect, onUnseen, onReconnect }: FollowOptions = {},
): AsyncGenerator<LeaseholdEvent, void> {
  let last = after;
  let waitMs: number | undefined;
  while (!signal?.aborted) {
    let failure: Error | undefined;
    try {
      last ??= (await transport.json<Page<unknown>>('GET', '/providers', { query: { limit: 1 }, signal }))
        .seq;
      const headers = {
        accept: 'text/event-stream',
        'last-event-id': String(last),
        ...(onUnseen && { prefer: 'unseen-changes' }),
      };
      const response = await transport.send('GET', '/events', { query: { type }, headers, signal });
      waitMs = FIRST_WAIT_MS;
      onConnect?.();
      for await (const event of eventsIn(transport, response, { signal, onUnseen })) {
        last = event.seq;
        yield event;
      }
    } catch (error) {
      if (signal?.aborted) return;
      if (waitMs === undefined || !isTransient(error)) throw error;
      failure = error;
    }
    if (signal?.aborted) return;
    onReconnect?.(failure);
    await pause(waitMs, signal);
    waitMs = Math.min(2 * waitMs, LONGEST_WAIT_MS);
  }
}
