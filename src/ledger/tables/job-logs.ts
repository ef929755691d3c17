// Stores and reads the output of jobs, which arrives in pieces.

import { BOUNDS } from '../../model/bounds.ts';
import {
  type LogOutput,
  type LogPage,
  type LogPiece,
  type LogSource,
  textBeyond,
  utf8Length,
} from '../../model/job-log.ts';
import type { Database, Session } from '../database.ts';

/**
 * The appends to one job run one at a time. Its pieces therefore commit in order, and a reader never skips
 * one.
 */
const LOCK = 'select pg_advisory_xact_lock(hashtextextended($1, 0))::text';
/** The usual lock timeout is short because readers wait behind a write. They do not wait behind this one. */
const LONGER_LOCK_TIMEOUT = `set local lock_timeout = '5s'`;
const REACHED = 'select reached::float8 from log_offsets where grant_id = $1';

const REACH = `insert into log_offsets (grant_id, job, reached, time)
  values ($1, $2, $3::float8, to_timestamp($4::float8))
  on conflict (grant_id) do update set reached = excluded.reached, time = excluded.time`;

const APPEND = `with last as (select * from log_pieces where job = $1 order by position desc limit 1)
  insert into log_pieces (job, position, number, bytes, provider, copy, run, time, text)
  values ($1, coalesce((select position + bytes from last), 0), coalesce((select number from last), 0) + 1,
    $2::float8, $3, $4::float8, $5::float8, to_timestamp($6::float8), $7)`;

const DROP_OLDEST = `with last as (select * from log_pieces where job = $1 order by position desc limit 1)
  delete from log_pieces where job = $1 and position < (
    select position from log_pieces
    where job = $1
      and position >= (select position + bytes from last) - ${BOUNDS.logBytes}
      and number > (select number from last) - ${BOUNDS.logPieces}
    order by position limit 1
  )`;

const READ = `with first as (select min(position) as position from log_pieces where job = $1 and position >= $2::float8::bigint)
  select position::float8, bytes::float8, provider, copy::float8, run::float8, date_part('epoch', time) as time, text,
    position < (select max(position) from log_pieces where job = $1) as "hasMore"
  from log_pieces
  where job = $1 and position >= (select position from first)
    and position < (select position from first) + ${BOUNDS.logPieceBytes}
  order by log_pieces.position limit $3::float8::bigint`;

const TAIL = `select position::float8 from log_pieces
  where job = $1 and position <= (
    select position + bytes from log_pieces where job = $1 order by position desc limit 1
  ) - $2::float8::bigint
  order by log_pieces.position desc limit 1`;

/**
 * Stores the part of `output` that has not been received yet. Returns how many bytes of its grant's output
 * have now been received.
 */
export function appendLog(
  database: Database,
  source: LogSource,
  output: LogOutput,
  now: number,
): Promise<number> {
  const { job, grant, provider, copy, run } = source;
  return database.transaction('write', async (session) => {
    const [, , [known]] = await Promise.all([
      session.query(LONGER_LOCK_TIMEOUT),
      session.query(LOCK, [job]),
      session.query<{ reached: number }>(REACHED, [grant]),
    ]);
    const text = textBeyond(output, known?.reached ?? 0);
    if (text === '') return known?.reached ?? 0;
    const reached = output.offset + utf8Length(output.text);
    await Promise.all([
      session.query(REACH, [grant, job, reached, now]),
      session.query(APPEND, [job, utf8Length(text), provider, copy, run, now, text]),
      session.query(DROP_OLDEST, [job]),
    ]);
    return reached;
  });
}

/**
 * Reads a job's pieces, starting at the position `from`. A page ends early once it holds as many bytes as the
 * largest piece may have.
 */
export async function readLog(session: Session, job: string, from: number, limit: number): Promise<LogPage> {
  const pieces = await session.query<LogPiece & { hasMore: boolean }>(READ, [job, from, limit]);
  return { pieces, hasMore: pieces.at(-1)?.hasMore ?? false };
}

export async function findLogTail(session: Session, job: string, bytes: number): Promise<number> {
  const [piece] = await session.query<{ position: number }>(TAIL, [job, bytes]);
  return piece?.position ?? 0;
}
