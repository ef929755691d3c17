import type { Ledger } from '../../ledger/ledger.ts';
import type { Change, EventType } from '../../model/change.ts';
import { Refusal } from '../../model/refusal.ts';
import { eventReply } from '../../model/wire/events.ts';
import type { KnowsOwner } from '../../model/wire/providers.ts';
import { ownersKnownTo } from '../../scheduler/access/rights.ts';
import type { Credential } from '../auth.ts';
import type { Ticket } from '../http/concurrency-limits.ts';
import { visibleProjects } from '../http/route.ts';
import type { Services } from '../services.ts';

/** Well inside the idle timeouts of common proxies. */
const HEARTBEAT_MS = 15_000;
const HEARTBEAT = ': still here\n\n';
const UNSEEN = ': unseen change\n\n';
/** However busy the site is, a calendar that looks again at each such comment does so only this often. */
const UNSEEN_GAP_MS = 2000;

/** Adds a stream's comments: that something unseen has changed, or else that the stream is alive. */
export class Commentary {
  private heartbeatDueMs = -Infinity;
  private unseenDueMs = -Infinity;
  private owesUnseen = false;

  /** Empty if there is nothing to send yet. */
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

interface Interest {
  readonly types: readonly EventType[] | undefined;
  /** The reader wants to know that something has changed, even if it may not know what. */
  readonly wantsUnseen: boolean;
}

type ReadChunk = (after: number | undefined) => Promise<Chunk>;

function frame(change: Change, knowsOwner: KnowsOwner): string {
  return `id: ${change.seq}\nevent: ${change.event}\ndata: ${JSON.stringify(eventReply(change, knowsOwner))}\n\n`;
}

/** Asks who the caller is for every chunk, and stops at the change as of which that answer holds. */
function chunkReader(ledger: Ledger, credential: Credential, { types, wantsUnseen }: Interest): ReadChunk {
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
class Doorbell {
  /** Changes before the subscription went unannounced, so the first wait is over at once. */
  private hasRung = true;
  private wake: (() => void) | undefined;

  readonly ring = (): void => {
    this.hasRung = true;
    this.wake?.();
  };

  async wait(mostMs: number): Promise<void> {
    if (!this.hasRung) {
      const timer = setTimeout(this.ring, mostMs);
      await new Promise<void>((resolve) => {
        this.wake = resolve;
      });
      clearTimeout(timer);
    }
    this.hasRung = false;
  }
}

async function* chunks(
  ledger: Ledger,
  ticket: Ticket,
  read: ReadChunk,
  first: Chunk,
  stop: AbortSignal,
): AsyncGenerator<string, void> {
  // Counted only from the first pull, since nothing would ever end a stream that nobody reads, such as a HEAD's.
  const uncount = ticket.holdStream();
  const bell = new Doorbell();
  const unsubscribe = ledger.subscribe(bell.ring);
  stop.addEventListener('abort', bell.ring);
  try {
    const commentary = new Commentary();
    for (let chunk = first; ; chunk = await read(chunk.upTo)) {
      const text = commentary.textFor(chunk.text, chunk.hasUnseen);
      if (text !== '') yield text;
      if (chunk.isCaughtUp && !stop.aborted) await bell.wait(commentary.msUntilNext());
      if (stop.aborted) return;
    }
  } finally {
    stop.removeEventListener('abort', bell.ring);
    unsubscribe();
    uncount();
  }
}

/**
 * Server-sent events after `after`, or from now. The log is read only when the client asks for more, so a slow
 * one costs one chunk. A refusal at the start is thrown; a later one ends the stream, and meets the client when it reconnects.
 */
export async function eventStream(
  { ledger, logger, shutdown }: Services,
  ticket: Ticket,
  credential: Credential,
  interest: Interest,
  after: number | undefined,
): Promise<ReadableStream<Uint8Array>> {
  ticket.requireRoomForStream();
  const read = chunkReader(ledger, credential, interest);
  const left = new AbortController();
  const stop = shutdown ? AbortSignal.any([shutdown, left.signal]) : left.signal;
  const source = chunks(ledger, ticket, read, await read(after), stop);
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
