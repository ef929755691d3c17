// Stores and reads the pieces of the folders that jobs carry.

import { type SQL, sql } from 'drizzle-orm';
import type { AuditEntry } from '../../model/audit.ts';
import { BOUNDS, pastBound } from '../../model/bounds.ts';
import { refusalWith } from '../../model/refusal.ts';
import { type Upload, uploadReply } from '../../model/wire/uploads.ts';
import type { Database, Session } from '../database.ts';
import { UNFINISHED } from '../schema/holdings.ts';
import { storeEntry } from './audit.ts';
import { run } from './mapping.ts';

const FIELDS = `id, owner, bytes::float8, date_part('epoch', time) as time`;

/** One owner's uploads are stored one at a time, so that two cannot pass the bounds together. */
const LOCK = `select pg_advisory_xact_lock(hashtextextended('uploads ' || $1, 0))::text`;
const LONGER_LOCK_TIMEOUT = `set local lock_timeout = '5s'`;
const OTHERS = `select count(*)::float8 as count, coalesce(sum(bytes), 0)::float8 as bytes
  from uploads where owner = $1 and id <> $2`;
const STORE = `insert into uploads (id, owner, bytes, time, data)
  values ($1, $2, $3::float8, to_timestamp($4::float8), $5)
  on conflict (id) do update set time = excluded.time`;

const IS_IN_USE = sql`id in (
  select jsonb_array_elements_text(work->'folder') from jobs where ${UNFINISHED.jobs}
)`;

/** Who changes an upload, and when. */
type Author = Pick<AuditEntry, 'seq' | 'time' | 'actor'>;

function entryOf(author: Author, upload: Upload, side: 'before' | 'after'): AuditEntry {
  const subject = { kind: 'uploads', key: upload.id, before: null, after: null, reason: null } as const;
  return { ...author, ...subject, [side]: uploadReply(upload) };
}

export function storeUpload(
  database: Database,
  author: Author,
  upload: Upload,
  data: string,
): Promise<Upload> {
  const { id, owner, bytes, time } = upload;
  return database.transaction('write', async (session) => {
    const [, , [others = { count: 0, bytes: 0 }]] = await Promise.all([
      session.query(LONGER_LOCK_TIMEOUT),
      session.query(LOCK, [owner]),
      session.query<{ count: number; bytes: number }>(OTHERS, [owner, id]),
    ]);
    if (others.count >= BOUNDS.uploadsPerCaller || others.bytes + bytes > BOUNDS.uploadBytesPerCaller) {
      const bound = others.count >= BOUNDS.uploadsPerCaller ? 'uploadsPerCaller' : 'uploadBytesPerCaller';
      throw refusalWith(
        'conflict',
        `Your uploads would pass their bound of ${BOUNDS[bound]} (${bound}); they are deleted some hours after their jobs end, so wait, or cancel jobs that carry a folder`,
        pastBound(bound),
      );
    }
    await session.query(STORE, [id, owner, bytes, time, data]);
    await storeEntry(session, entryOf(author, upload, 'after'));
    return upload;
  });
}

export function listUploads(session: Session, owner: string): Promise<Upload[]> {
  return session.query<Upload>(`select ${FIELDS} from uploads where owner = $1 order by id`, [owner]);
}

export async function readUpload(session: Session, id: string): Promise<string | undefined> {
  const [row] = await session.query<{ data: string }>('select data from uploads where id = $1', [id]);
  return row?.data;
}

/** Returns false if the upload stays, because an unfinished job carries it. */
export async function deleteUpload(session: Session, author: Author, upload: Upload): Promise<boolean> {
  const deleted = await run(
    session,
    sql`delete from uploads where id = ${upload.id} and not ${IS_IN_USE} returning id`,
  );
  if (deleted.length > 0) await storeEntry(session, entryOf(author, upload, 'before'));
  return deleted.length > 0;
}

/** Uploads are large, so few are deleted at a time. */
const PRUNE_ROWS = 20;

/** An upload is kept for twice its stated age, so that a job which has just named it cannot lose it. */
export function pruneUploads(now: number): SQL {
  const most = sql.raw(String(PRUNE_ROWS));
  const isOld = sql`time < to_timestamp(${now - 2 * BOUNDS.uploadAgeSeconds}::float8)`;
  return sql`with old as (
      delete from uploads
      where ${isOld} and id = any(array(select id from uploads where ${isOld} and not ${IS_IN_USE} limit ${most}))
      returning 1
    )
    select count(*) < ${most} as done from old`;
}
