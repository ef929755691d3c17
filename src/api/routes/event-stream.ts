import type { Ledger } from '../../ledger/ledger.ts';
import type { EventFilter } from '../../ledger/queries.ts';
import { isEventIn } from '../../ledger/tables/change-log.ts';
import type { Change } from '../../model/change.ts';
import type { EventType } from '../../model/event-types.ts';
import { Refusal } from '../../model/refusal.ts';
import { isSame } from '../../model/values/patch.ts';
import { eventReply } from '../../model/wire/events.ts';
import type { KnowsOwner } from '../../model/wire/providers.ts';
import { ownersKnownTo } from '../../scheduler/access/rights.ts';
import type { Step } from '../../scheduler/state/draft.ts';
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

/** What a stream's reader may see. */
interface Audience {
  readonly filter: EventFilter;
  readonly knowsOwner: KnowsOwner;
}

/** The text of each event, which all streams share. An event has two forms, with and without a provider's owner. */
const FRAMES = { full: new WeakMap<Change, string>(), ownerless: new WeakMap<Change, string>() };

function frameOf(change: Change, knowsOwner: KnowsOwner): string {
  const owner = change.kind === 'providers' ? change.record.owner : null;
  const frames = owner === null || knowsOwner(owner) ? FRAMES.full : FRAMES.ownerless;
  let frame = frames.get(change);
  if (frame === undefined) {
    frame = `id: ${change.seq}\nevent: ${change.event}\ndata: ${JSON.stringify(eventReply(change, knowsOwner))}\n\n`;
    frames.set(change, frame);
  }
  return frame;
}

/** A stream whose client falls this far behind lets go of what it holds, and later reads it from the log. */
const MOST_UNSENT_CHARACTERS = 2 ** 21;

/** The events that were committed after `after`, and that a stream has yet to send. */
interface Unsent extends Audience {
  readonly after: number;
  text: string;
  hasUnseen: boolean;
}

/**
 * Reads a stream's events. A stream that keeps up is handed them as they are committed, and makes no query.
 * One that is behind reads the log.
 */
class ChunkReader {
  private readonly ledger: Ledger;
  private readonly credential: Credential;
  private readonly filter: StreamFilter;
  private isListening = false;
  private unsent: Unsent | null = null;

  constructor(ledger: Ledger, credential: Credential, filter: StreamFilter) {
    this.ledger = ledger;
    this.credential = credential;
    this.filter = filter;
  }

  /** Calls `wake` after each commit that may concern this stream, until the returned function is called. */
  listen(wake: () => void): () => void {
    this.isListening = true;
    return this.ledger.subscribe((_seq, steps) => {
      if (!steps) this.unsent = null;
      if (!steps || this.collect(steps)) wake();
    });
  }

  /** Checks the caller's rights again for every chunk. A chunk stops at the last change that the check has seen. */
  async read(after: number | undefined): Promise<Chunk> {
    const { wantsUnseen, types } = this.filter;
    const { filter, knowsOwner, seq, unsent } = await this.ledger.read((view) => {
      const caller = this.credential.callerIn(view);
      const filter = { projects: visibleProjects(caller), driver: caller.driver, types };
      const knowsOwner = ownersKnownTo(view, caller);
      const { unsent } = this;
      const { seq } = view.state;
      if (this.isListening) this.unsent = { filter, knowsOwner, after: seq, text: '', hasUnseen: false };
      return { filter, knowsOwner, seq, unsent };
    });
    if (after === undefined || after === seq)
      return { text: '', upTo: seq, isCaughtUp: true, hasUnseen: false };
    if (unsent?.after === after && isSame(unsent.filter, filter))
      return { text: unsent.text, upTo: seq, isCaughtUp: true, hasUnseen: unsent.hasUnseen };
    const page = await this.ledger.events({ ...filter, after, limit: EVENTS_PER_CHUNK });
    const upTo = Math.min(page.next ?? seq, seq);
    const seen = page.items.filter((change) => change.seq <= upTo);
    const text = seen.map((change) => frameOf(change, knowsOwner)).join('');
    return { text, upTo, isCaughtUp: upTo === seq, hasUnseen: wantsUnseen && seen.length < upTo - after };
  }

  /** Keeps the events of a commit, and returns whether the stream should look. */
  private collect(steps: readonly Step[]): boolean {
    const { unsent } = this;
    if (!unsent) return true;
    let mayChangeRights = false;
    for (const { change } of steps) {
      mayChangeRights ||= change.kind === 'users' || change.kind === 'tokens';
      if (isEventIn(unsent.filter, change)) unsent.text += frameOf(change, unsent.knowsOwner);
      else unsent.hasUnseen = this.filter.wantsUnseen;
      if (unsent.text.length > MOST_UNSENT_CHARACTERS) {
        this.unsent = null;
        break;
      }
    }
    return mayChangeRights || unsent.hasUnseen || unsent.text !== '';
  }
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
  quota: RequestQuota,
  reader: ChunkReader,
  first: Chunk,
  stop: AbortSignal,
): AsyncGenerator<string, void> {
  // The stream is counted only from its first pull, because nothing would ever end one that nobody reads,
  // such as a HEAD's.
  const uncount = quota.countStream();
  const signal = new ChangeSignal();
  const unsubscribe = reader.listen(signal.notify);
  stop.addEventListener('abort', signal.notify);
  try {
    const comments = new StreamComments();
    for (let chunk = first; ; chunk = await reader.read(chunk.upTo)) {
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
 * - A chunk is made only when the client asks for more, so a slow client costs a bounded amount of memory.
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
  const reader = new ChunkReader(ledger, credential, filter);
  const left = new AbortController();
  const stop = shutdown ? AbortSignal.any([shutdown, left.signal]) : left.signal;
  const source = chunks(quota, reader, await reader.read(after), stop);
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
