import type { Context } from 'hono';
import { overloaded } from '../../ledger/failures.ts';
import { Shares } from '../../ledger/fairness.ts';
import type { ConcurrencyLimits } from '../../model/bounds.ts';
import type { Refusal } from '../../model/refusal.ts';
import type { Services } from '../services.ts';

declare module 'hono' {
  interface ContextVariableMap {
    ticket: Ticket;
  }
}

type Scarce = keyof ConcurrencyLimits;
type Room = Readonly<Record<Scarce, Shares>>;

const CAUSES: Readonly<Record<Scarce, string>> = {
  concurrentRequests: 'too many requests under way',
  concurrentBodyBytes: 'too many bytes of requests under way',
  concurrentStreams: 'too many event streams open',
};

function noRoom(bound: Scarce): Refusal {
  return overloaded(`Your project has ${CAUSES[bound]} on this server (${bound})`);
}

/** What one request holds of its lane's share. */
export class Ticket {
  private readonly room: Room;
  private readonly lane: string;
  private bodyBytes = 0;

  constructor(room: Room, lane: string) {
    this.room = room;
    this.lane = lane;
    this.take('concurrentRequests', 1);
  }

  /** Counts bytes of the body until the request is answered, since what is parsed from them lives as long. */
  holdBody(bytes: number): void {
    this.take('concurrentBodyBytes', bytes);
    this.bodyBytes += bytes;
  }

  requireRoomForStream(): void {
    if (!this.room.concurrentStreams.canTake(this.lane)) throw noRoom('concurrentStreams');
  }

  /** A stream outlives its request, so it is counted until the returned function is called. */
  holdStream(): () => void {
    this.take('concurrentStreams', 1);
    return () => this.room.concurrentStreams.giveBack(this.lane);
  }

  release(): void {
    this.room.concurrentRequests.giveBack(this.lane);
    this.room.concurrentBodyBytes.giveBack(this.lane, this.bodyBytes);
  }

  private take(bound: Scarce, amount: number): void {
    if (!this.room[bound].take(this.lane, amount)) throw noRoom(bound);
  }
}

/** Runs a request in a lane, or refuses it unread if that lane has its share already. */
export type Intake = (
  c: Context,
  lane: string,
  handle: (services: Services) => Promise<Response>,
) => Promise<Response>;

/** Bounds what requests make this process hold, and shares it between projects. */
export function createIntake(services: Services): Intake {
  const { concurrency } = services.ledger.peek().policy;
  const room: Room = {
    concurrentRequests: new Shares(concurrency.concurrentRequests),
    concurrentBodyBytes: new Shares(concurrency.concurrentBodyBytes),
    concurrentStreams: new Shares(concurrency.concurrentStreams),
  };
  return async (c, lane, handle) => {
    const ticket = new Ticket(room, lane);
    c.set('ticket', ticket);
    try {
      return await handle({ ...services, ledger: services.ledger.inQueueGroup(lane) });
    } finally {
      ticket.release();
    }
  };
}
