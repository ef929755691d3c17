import { Refusal } from '../../model/refusal.ts';
import type { Session } from '../database.ts';
import type { Idempotency } from '../ledger.ts';

interface StoredReply {
  readonly key: string;
  readonly fingerprint: string;
  /** The reply as JSON text. */
  readonly reply: string;
}

const FETCH = `select key, fingerprint, reply from idempotency_keys
  where key = any(array(select jsonb_array_elements_text($1::text::jsonb)))`;

const STORE = `insert into idempotency_keys (key, fingerprint, reply, created_at)
  select key, fingerprint, reply, to_timestamp($2::float8)
  from jsonb_to_recordset($1::text::jsonb) as kept(key text, fingerprint text, reply text)`;

/**
 * Holds the first successful reply for each idempotency key of one batch.
 *
 * The replies are fetched under the head's lock, and stored in the same commit as their changes. So two
 * processes can never both find a key unused.
 */
export class IdempotencyStore {
  private readonly known: Map<string, StoredReply>;
  private readonly added: StoredReply[] = [];

  private constructor(stored: readonly StoredReply[]) {
    this.known = new Map(stored.map((entry) => [entry.key, entry]));
  }

  static async fetch(session: Session, keys: readonly string[]): Promise<IdempotencyStore> {
    if (keys.length === 0) return new IdempotencyStore([]);
    return new IdempotencyStore(
      await session.query<StoredReply>(FETCH, [JSON.stringify(keys)], { prepare: true }),
    );
  }

  /**
   * Returns the reply that the key got before. If there is none, it runs `act`, and keeps its reply unless it
   * throws.
   */
  once<T>({ key, fingerprint, redact, onRepeat }: Idempotency<T>, act: (serialize: (reply: T) => T) => T): T {
    const first = this.known.get(key);
    if (first?.fingerprint === fingerprint) {
      onRepeat?.();
      return JSON.parse(first.reply) as T;
    }
    if (first) {
      throw new Refusal(
        'idempotency-mismatch',
        'This Idempotency-Key was used with another path or body; use a new key for a new request',
      );
    }
    const entry = { key, fingerprint, reply: '' };
    // The reply is serialized inside the command, so that a reply which is not JSON undoes the command's
    // changes.
    const reply = act((reply) => {
      entry.reply = JSON.stringify((redact ? redact(reply) : reply) ?? null);
      return reply;
    });
    this.known.set(key, entry);
    this.added.push(entry);
    return reply;
  }

  async store(session: Session, now: number): Promise<void> {
    if (this.added.length > 0)
      await session.query(STORE, [JSON.stringify(this.added), now], { prepare: true });
  }
}
