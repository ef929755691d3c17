import type { Ledger } from '../../ledger/ledger.ts';
import type { Change } from '../../model/change.ts';
import type { EventType } from '../../model/event-types.ts';
import { Refusal } from '../../model/refusal.ts';
import { eventReply } from '../../model/wire/events.ts';
import type { KnowsOwner } from '../../model/wire/providers.ts';
import { ownersKnownTo } from '../../scheduler/access/rights.ts';
import type { Credential } from '../auth.ts';
import type { RequestQuota } from '../http/concurrency-limits.ts';
import { visibleProjects } from '../http/route.ts';
import type { Services } from '../services.ts';

/** This is well inside the idle timeouts of common proxies. */
const HEARTBEAT_MS = 15_000;
const HEARTBEAT = ': still here\n\n';
const UNSEEN = ': unseen change\n\n';
/**
 * The least time between two `unseen change` comments. A calendar reloads at each one, so this bounds its
 * load on a busy site.
 */
const UNSEEN_GAP_MS = 2000;

/**
 * Adds comments to an event stream. One says that something changed which the reader may not see; the other
 * keeps an idle stream alive.
 */
class StreamComments {
  private heartbeatDueMs = -Infinity;
  private unseenDueMs = -Infinity;
  private owesUnseen = false;

  /** Returns the events with any comment that is due. The text is empty if there is nothing to send yet. */
  textFor(events: string, hasUnseen: boolean): string {
    const nowMs = performance.now();
    this.owesUnseen ||= hasUnseen;
    const tellsUnseen = this.owesUnseen && nowMs >= this.unseenDueMs;
    if (tellsUnseen) {
      this.owesUnseen = false;
      this.unseenDueMs = nowMs + UNSEEN_GAP_MS;
    }
    const news = tellsUnseen ? events + UNSEEN : events;
    if (news === '' && nowMs < this.heartbeatDueMs) return '';
    this.heartbeatDueMs = nowMs + HEARTBEAT_MS;
    return news || HEARTBEAT;
  }

  msUntilNext(): number {
    return (this.owesUnseen ? this.unseenDueMs : this.heartbeatDueMs) - performance.now();
  }
}

const EVENTS_PER_CHUNK = 250;

interface Chunk {
  readonly text: string;
  /** Everything up to this change has been looked at. */
  readonly upTo: number;
  readonly isCaughtUp: boolean;
  /** Something changed that has no event here, such as another project's lease. */
  readonly hasUnseen: boolean;
}

interface StreamFilter {
  readonly types: readonly EventType[] | undefined;
  /** The reader wants to know that something has changed, even if it may not know what. */
  readonly wantsUnseen: boolean;
}

type ReadChunk = (after: number | undefined) => Promise<Chunk>;

function frame(change: Change, knowsOwner: KnowsOwner): string {
  return `id: ${change.seq}\nevent: ${change.event}\ndata: ${JSON.stringify(eventReply(change, knowsOwner))}\n\n`;
}

/**
 * Checks the caller's rights again for every chunk. A chunk stops at the last change that the check has seen.
 */
function chunkReader(
  ledger: Ledger,
  credential: Credential,
  { types, wantsUnseen }: StreamFilter,
): ReadChunk {
  return async (after) => {
    const { caller, seq, policy } = await ledger.read((view) => ({
      caller: credential.callerIn(view),
      seq: view.state.seq,
      policy: view.policy,
    }));
    if (after === undefined || after === seq)
      return { text: '', upTo: seq, isCaughtUp: true, hasUnseen: false };
    const page = await ledger.events({
      projects: visibleProjects(caller),
      driver: caller.driver,
      types,
      after,
      limit: EVENTS_PER_CHUNK,
    });
    const upTo = Math.min(page.next ?? seq, seq);
    const seen = page.items.filter((change) => change.seq <= upTo);
    const text = seen.map((change) => frame(change, ownersKnownTo({ policy }, caller))).join('');
    return { text, upTo, isCaughtUp: upTo === seq, hasUnseen: wantsUnseen && seen.length < upTo - after };
  };
}

/** Lets a stream sleep until the ledger has something new, without missing a change that came while it was awake. */
class ChangeSignal {
  /** Changes from before the subscription were never announced, so the first wait returns at once. */
  private isSignalled = true;
  private wake: (() => void) | undefined;

  readonly notify = (): void => {
    this.isSignalled = true;
    this.wake?.();
  };

  async wait(mostMs: number): Promise<void> {
    if (!this.isSignalled) {
      const timer = setTimeout(this.notify, mostMs);
      await new Promise<void>((resolve) => {
        this.wake = resolve;
      });
      clearTimeout(timer);
    }
    this.isSignalled = false;
  }
}

async function* chunks(
  ledger: Ledger,
  quota: RequestQuota,
  read: ReadChunk,
  first: Chunk,
  stop: AbortSignal,
): AsyncGenerator<string, void> {
  // The stream is counted only from its first pull, because nothing would ever end one that nobody reads,
  // such as a HEAD's.
  const uncount = quota.countStream();
  const signal = new ChangeSignal();
  const unsubscribe = ledger.subscribe(signal.notify);
  stop.addEventListener('abort', signal.notify);
  try {
    const comments = new StreamComments();
    for (let chunk = first; ; chunk = await read(chunk.upTo)) {
      const text = comments.textFor(chunk.text, chunk.hasUnseen);
      if (text !== '') yield text;
      if (chunk.isCaughtUp && !stop.aborted) await signal.wait(comments.msUntilNext());
      if (stop.aborted) return;
    }
  } finally {
    stop.removeEventListener('abort', signal.notify);
    unsubscribe();
    uncount();
  }
}

/**
 * Returns a stream of server-sent events after `after`, or from now.
 * - The log is read only when the client asks for more, so a slow client costs one chunk.
 * - A refusal at the start is thrown.
 * - A later refusal ends the stream, and the client gets it on reconnecting.
 */
export async function eventStream(
  { ledger, logger, shutdown }: Services,
  quota: RequestQuota,
  credential: Credential,
  filter: StreamFilter,
  after: number | undefined,
): Promise<ReadableStream<Uint8Array>> {
  quota.requireStreamAllowed();
  const read = chunkReader(ledger, credential, filter);
  const left = new AbortController();
  const stop = shutdown ? AbortSignal.any([shutdown, left.signal]) : left.signal;
  const source = chunks(ledger, quota, read, await read(after), stop);
  const encoder = new TextEncoder();
  return new ReadableStream(
    {
      async pull(controller) {
        const next = await source.next().catch((error: unknown) => {
          if (!(error instanceof Refusal)) logger.error('event stream failed', { error: String(error) });
        });
        if (left.signal.aborted) return;
        if (next?.value) controller.enqueue(encoder.encode(next.value));
        else controller.close();
      },
      async cancel() {
        left.abort();
        await source.return();
      },
    },
    { highWaterMark: 0 },
  );
}
