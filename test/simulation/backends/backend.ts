import type { Change } from '../../../src/model/change.ts';
import type { View } from '../../../src/scheduler/state/draft.ts';
import type { Request } from '../step.ts';

/** A commit that is lost, or one that takes effect while its caller hears of an error. */
export type Fault = 'before' | 'after';

/** What a simulation drives. */
export interface Backend {
  /** Whether a command does what is due first, which would blur whose changes are whose. */
  ticksBeforeCommands?: true;
  setClock(now: number): void;
  /** Rejects with the command's refusal, or with an `unavailable` one after a fault. */
  send(request: Request, fault?: Fault): Promise<unknown>;
  tick(): Promise<void>;
  restart(): Promise<void>;
  /** What is durable, whatever memory holds. */
  changesAfter(seq: number): Promise<Change[]>;
  view(): Promise<View>;
}
