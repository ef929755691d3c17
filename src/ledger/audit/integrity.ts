// Audit checks that references resolve, that the change log has no gaps, and that the tables agree with the
// log.

import type { Kind } from '../../model/change.ts';
import { ADMIN_PROJECT } from '../../model/people.ts';
import { type Check, UNFINISHED, WAITLIST_MIGRATIONS } from './check.ts';

const HOLDINGS = `(select 'lease' as kind, id, project, user_name, status from leases
  union all select 'job', id, project, user_name, status from jobs) as holdings`;

const REFERENCES = `select distinct kind || ' ' || id as owner, 'provider' as noun, provider collate "C" as name
    from allocations where ${UNFINISHED}
  union all select 'cleaning ' || id, 'provider', allocation ->> 'provider' from cleanings
  union all select 'maintenance window ' || id, 'provider', jsonb_array_elements_text(providers) from maintenance
  union all select kind || ' ' || id, 'project', project from ${HOLDINGS} where ${UNFINISHED}
  union all select kind || ' ' || id, 'user', user_name from ${HOLDINGS} where ${UNFINISHED} and status <> 'ending'
  union all select 'job ' || id, 'provider', jsonb_array_elements(claim) ->> 'provider' from jobs
  union all select 'provider ' || name, 'project', owner from providers
  union all select 'lease ' || id, 'series', series from leases
  union all select 'token ' || id, 'project', project from tokens
  union all select 'token ' || id, 'user', user_name from tokens
  union all select 'invite ' || id, 'project', jsonb_object_keys(projects) from invites
  union all select 'invite ' || id, 'user', inviter_user from invites
  union all select 'subscription ' || id, 'project', project from subscriptions
  union all select 'subscription ' || id, 'user', user_name from subscriptions
  union all select 'user ' || name, 'project', jsonb_object_keys(projects) from users`;

const FEED_REFERENCES = `select 'feed ' || id as owner, 'project' as noun, project as name from feeds
  union all select 'feed ' || id, 'user', user_name from feeds`;

const NAMES = `select 'provider' as noun, name from providers
  union all select 'project', name from projects
  union all select 'project', '${ADMIN_PROJECT}'
  union all select 'series', id from series
  union all select 'user', name from users`;

function dangling(references: string): string {
  return `select format('The %s names the missing %s %s', owner, noun, name)
    from (${references}) as reference
    where name is not null and not exists (
      select from (${NAMES}) as known where (known.noun, known.name) = (reference.noun, reference.name)
    )`;
}

const GAPS = `select format('The change log lacks changes %s to %s', previous + 1, seq - 1)
  from (select seq, lag(seq) over (order by seq) as previous from changes) as steps where seq > previous + 1`;

const HEAD_LOST = `select 'The head table has lost its row' where not exists (select from head)`;

const HEAD_MISMATCH = `select format('The head, at change %s, is not the last change of the log, %s', head.seq, coalesce(last.seq, 0))
  from head left join (select seq, commit_id from changes order by seq desc limit 1) as last on true
  where (head.seq, head.commit_id) is distinct from (coalesce(last.seq, 0), last.commit_id)`;

/** A row must be at the version of its last change, or absent if that removed it. */
function rowsBehindLog(table: string, key: string): string {
  return `select format('The row of %s in ${table} does not match change %s', last.key, seq)
    from (
      select distinct on (1) record ->> '${key}' collate "C" as key, seq, removed, record -> 'version' as version
      from changes where kind = '${table}' order by 1, seq desc
    ) as last left join ${table} on ${table}.${key} = last.key
    where to_jsonb(${table}.version) is distinct from case when not removed then last.version end`;
}

/** How each kind's rows are compared with the log. Null for a kind whose records have no `version` to compare. */
const VERSIONED_ROWS: Readonly<Record<Kind, ({ key: 'id' | 'name' } & Pick<Check, 'migrations'>) | null>> = {
  projects: { key: 'name' },
  settings: { key: 'name', migrations: 14 },
  users: { key: 'name' },
  tokens: { key: 'id' },
  invites: { key: 'id' },
  feeds: { key: 'id', migrations: 2 },
  providers: { key: 'name' },
  properties: { key: 'name' },
  series: { key: 'id' },
  leases: { key: 'id' },
  waitlist: { key: 'id', migrations: WAITLIST_MIGRATIONS },
  cleanings: null,
  maintenance: { key: 'id' },
  jobs: { key: 'id' },
  grants: { key: 'id' },
  stints: null,
  subscriptions: { key: 'id' },
};

export const INTEGRITY_CHECKS: readonly Check[] = [
  ...[dangling(REFERENCES), GAPS, HEAD_LOST, HEAD_MISMATCH].map((query) => ({ promise: 2, query })),
  { promise: 2, query: dangling(FEED_REFERENCES), migrations: 2 },
  ...Object.entries(VERSIONED_ROWS).flatMap(([table, rows]) =>
    rows ? { promise: 2, query: rowsBehindLog(table, rows.key), migrations: rows.migrations } : [],
  ),
];
