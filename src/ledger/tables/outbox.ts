import type { Letter } from '../../model/delivery.ts';
import type { Session } from '../database.ts';

export type NewLetter = Pick<Letter, 'lease' | 'kind' | 'user' | 'seq' | 'time' | 'gist'>;

/** The outcome of a letter that no longer has to be sent. */
type Settlement = Pick<Letter, 'sentThrough' | 'gist' | 'quietUntil' | 'lastError'>;

const ADD = `insert into outbox (lease, kind, user_name, sent_through, seq, time, gist, due_at, failures)
  select lease, kind, "user", seq - 1, seq, to_timestamp(time), gist, to_timestamp(time), 0
  from jsonb_to_recordset($1::text::jsonb)
    as given(lease text, kind text, "user" text, seq bigint, time float8, gist text)
  on conflict (lease, kind, user_name) do update
  set seq = excluded.seq, time = excluded.time, gist = excluded.gist,
    sent_through = case when outbox.due_at is null then excluded.sent_through else outbox.sent_through end,
    due_at = coalesce(outbox.due_at, greatest(excluded.due_at, outbox.quiet_until))
  where excluded.seq > outbox.seq and ($2::boolean or excluded.gist is distinct from outbox.gist)`;

/** Warnings go first, so that they do not wait behind the many leases that start on the hour. */
const CLAIM = `update outbox set due_at = to_timestamp($2::float8)
  where (lease, kind, user_name) = (
    select lease, kind, user_name from outbox where due_at <= to_timestamp($1::float8)
    order by kind = 'ready', due_at, seq, user_name limit 1 for update skip locked
  )
  returning lease, kind, user_name as "user", sent_through::float8 as "sentThrough",
    seq::float8, date_part('epoch', time) as time, gist,
    date_part('epoch', due_at) as "dueAt", date_part('epoch', quiet_until) as "quietUntil",
    failures::float8, last_error as "lastError"`;

/**
 * A claim is identified by the time at which it lapses. So a process that has lost its claim changes nothing.
 */
const CLAIMED = `lease = $1 and kind = $2 and user_name = $3 and due_at = to_timestamp($4::float8)`;

const POSTPONE = `update outbox
  set due_at = to_timestamp($5::float8), failures = failures + ($6::text is not null)::int,
    last_error = coalesce($6::text, last_error)
  where ${CLAIMED}`;

/** If a newer event arrived during the send, the letter stays due. */
const SETTLE = `update outbox
  set due_at = case when seq > $5::bigint then greatest(time, to_timestamp($7::float8)) end,
    gist = case when seq > $5::bigint then gist else $6::text end,
    seq = greatest(seq, $5::bigint), sent_through = $5::bigint,
    quiet_until = to_timestamp($7::float8), last_error = $8::text, failures = 0
  where ${CLAIMED}`;

function claimOf({ lease, kind, user, dueAt }: Letter): (string | number | null)[] {
  return [lease, kind, user, dueAt];
}

/**
 * Stores the mail that is owed, and what was last sent. Each call is one statement, and none locks the head.
 */
export class Outbox {
  private readonly session: Session;

  constructor(session: Session) {
    this.session = session;
  }

  /**
   * Adds letters. Adding the same event again changes nothing. A letter whose `gist` equals the stored one is
   * sent again only if `isFresh`.
   */
  async add(letters: readonly NewLetter[], isFresh: boolean): Promise<void> {
    await this.session.query(ADD, [JSON.stringify(letters), isFresh]);
  }

  /** Takes the most urgent letter that is due, and keeps it from other processes until `until`. */
  async claim(now: number, until: number): Promise<Letter | undefined> {
    const [letter] = await this.session.query<Letter>(CLAIM, [now, until], { prepare: true });
    return letter;
  }

  /** Gives a claimed letter back. With an error, the try counts as failed. */
  async postpone(claimed: Letter, dueAt: number, error: string | null): Promise<void> {
    await this.session.query(POSTPONE, [...claimOf(claimed), dueAt, error]);
  }

  async settle(claimed: Letter, { sentThrough, gist, quietUntil, lastError }: Settlement): Promise<void> {
    await this.session.query(SETTLE, [...claimOf(claimed), sentThrough, gist, quietUntil, lastError]);
  }
}
