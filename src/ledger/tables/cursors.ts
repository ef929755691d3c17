import { type Cursor, newCursor } from '../../model/delivery.ts';
import type { EventType } from '../../model/event-types.ts';
import type { Session } from '../database.ts';
import type { EventFilter } from '../queries.ts';
import { cursors } from '../schema/delivery.ts';
import { countEvents } from './change-log.ts';
import { selectRecords, upsertRecords } from './mapping.ts';

const READ = `${selectRecords(cursors)} where name = $1`;
const SWAP = `${upsertRecords(cursors, 'select $1::text::jsonb as record')}
  where cursors.version = excluded.version - 1 returning true`;
const EXTEND = `update cursors set due_at = to_timestamp($3::float8)
  where claimant = $1 and due_at <= to_timestamp($2::float8)`;
const TOPICS = `select distinct event as type, project, kind = 'grants' as "isGrant" from changes
  where seq > $1::bigint and seq <= $2::bigint and event is not null`;

/** What some events were about. The events of a provider have no project. */
export interface Topic {
  readonly type: EventType;
  readonly project: string | null;
  readonly isGrant: boolean;
}

/**
 * Stores each consumer's place in the change log, and answers delivery's questions about the log. Each call
 * is one statement, and none locks the head.
 */
export class Cursors {
  private readonly session: Session;

  constructor(session: Session) {
    this.session = session;
  }

  /** Reads a cursor. A cursor that was never stored is at `start`. */
  async read(name: string, start: number): Promise<Cursor> {
    const [stored] = await this.session.query<Cursor>(READ, [name], { prepare: true });
    return stored ?? newCursor(name, start);
  }

  /**
   * Stores an altered cursor as its next version. Returns undefined if another process has stored that
   * version first.
   */
  async swap(altered: Cursor): Promise<Cursor | undefined> {
    const next = { ...altered, version: altered.version + 1 };
    const stored = await this.session.query(SWAP, [JSON.stringify(next)], { prepare: true });
    return stored.length > 0 ? next : undefined;
  }

  /** Makes a process's claims that expire by `expiringBy` last until `until`. */
  async extendClaims(claimant: string, expiringBy: number, until: number): Promise<void> {
    await this.session.query(EXTEND, [claimant, expiringBy, until]);
  }

  topicsBetween(after: number, through: number): Promise<Topic[]> {
    return this.session.query(TOPICS, [after, through]);
  }

  /** Counts the events that are ahead of a cursor, up to `most`. */
  backlog({ position }: Cursor, filter: EventFilter, most: number): Promise<number> {
    return countEvents(this.session, { ...filter, after: position, limit: most });
  }

  /** Returns the `seq` of the last change that has been pruned. */
  async prunedThrough(): Promise<number> {
    const [log] = await this.session.query<{ seq: number | null }>(
      'select (min(seq) - 1)::float8 as seq from changes',
    );
    return log?.seq ?? 0;
  }
}
