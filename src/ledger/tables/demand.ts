// Stores the requests that were refused, and reads them together with those that had to wait.

import { BOUNDS } from '../../model/bounds.ts';
import { type DemandRow, demandOfEntry, partIdsOf, type UnmetRequest } from '../../model/demand.ts';
import { HOSTS } from '../../model/limit.ts';
import { DAY, HOUR } from '../../model/time/durations.ts';
import { UNIT } from '../../model/values/amounts.ts';
import type { Draft } from '../../scheduler/state/draft.ts';
import type { Session } from '../database.ts';
import type { ReportQuery, UnmetPosition } from '../queries.ts';

/** Joins each `shape` of a request's reservations, and each `key` and `value` of what one copy of it takes. */
const CLASSES = `jsonb_array_elements(reservations) as shapes(shape),
  jsonb_each_text(coalesce(shape -> 'resources', '{"${HOSTS}": ${UNIT}}'))`;

const AMOUNT = `value::float8 * (shape -> 'count')::float8 * case when shape -> 'standby' = 'true' then 2 else 1 end`;

/** A request with no length counts for as long as it waited, or else for an hour. */
const SECONDS = `coalesce(seconds, wait_seconds, ${HOUR})`;

const ENDS_AT = `starts_at + ${SECONDS} * interval '1 second'`;

/** A hash of who asked for which classes under which selectors. A retry has the same, even if it asks for less. */
const SUBJECT = `(select md5(jsonb_build_array(kind, project, user_name,
    jsonb_agg(distinct jsonb_build_array(key, shape -> 'where')))::text) from ${CLASSES})`;

/**
 * Of the refusals that have one subject and overlap in time, only the largest is kept. Otherwise a script that
 * retries every minute would look like a crowd.
 */
const RECORD = `with given as (
    select id, kind, outcome, cause, project, "user" as user_name, to_timestamp("askedAt") as asked_at,
      to_timestamp(start) as starts_at, seconds, reservations, "waitSeconds" as wait_seconds
    from jsonb_to_recordset($1::text::jsonb) as given(id text, kind text, outcome text, cause text, project text,
      "user" text, "askedAt" float8, start float8, seconds bigint, reservations jsonb, "waitSeconds" bigint)
  ), measured as (
    select *, ${ENDS_AT} as ends_at, ${SUBJECT} as subject, (select sum(${AMOUNT}) from ${CLASSES}) * ${SECONDS} as size
    from given
  ), tries as (
    select measured.id as retry, earlier.id, earlier.size from measured join unmet_requests as earlier
      on earlier.subject = measured.subject collate "C" and earlier.outcome = 'refused' and measured.outcome = 'refused'
      and earlier.starts_at < measured.ends_at and earlier.ends_at > measured.starts_at
  ), kept as (
    insert into unmet_requests (id, kind, outcome, cause, project, user_name, asked_at, starts_at, seconds,
      reservations, wait_seconds, ends_at, subject, size)
    select * from measured
    where size > (select coalesce(sum(size), 0) from tries where retry = measured.id)
      and (select count(*) from unmet_requests as today where today.project = measured.project collate "C"
        and today.asked_at > measured.asked_at - interval '${DAY} seconds') < ${BOUNDS.unmetPerDay}
    on conflict do nothing returning id
  )
  delete from unmet_requests where id in (select id from tries where retry collate "C" in (select id from kept))`;

export async function recordUnmet(session: Session, requests: readonly UnmetRequest[]): Promise<void> {
  if (requests.length > 0) await session.query(RECORD, [JSON.stringify(requests)]);
}

/** An entry that asked for the earliest start has waited until the start that it got. */
const END_WAITS = `update unmet_requests set outcome = closed.outcome,
    wait_seconds = greatest(closed.waited, closed.start - date_part('epoch', starts_at)::bigint)
  from jsonb_to_recordset($1::text::jsonb) as closed(id text, outcome text, waited bigint, start bigint)
  where unmet_requests.id = closed.id collate "C"`;

/** A lease that was put off, and has since got an earlier start, waits only until that start. */
function shortenedWaits(draft: Draft): object[] {
  const starts = new Map<string, number>();
  for (const { change, undo } of draft.stepsSince(0)) {
    if (change.kind === 'leases' && undo.kind === 'leases' && change.record.start < undo.record.start)
      starts.set(change.record.id, change.record.start);
  }
  return Array.from(starts, ([id, start]) => ({ id, outcome: 'served', waited: 0, start }));
}

/**
 * Sends the statements that keep a batch's waits as demand. The waitlist's own table cannot serve for that: an
 * entry forgets what it wanted once it is booked, and is deleted sooner.
 */
export function recordWaits(session: Session, draft: Draft): Promise<unknown> {
  const entries = draft
    .stepsSince(0)
    .flatMap(({ change, undo }) =>
      change.kind === 'waitlist' ? { entry: change.record, isNew: undo.removed } : [],
    );
  const begun = entries
    .filter(({ entry, isNew }) => isNew && entry.status === 'waiting')
    .flatMap(({ entry }) => demandOfEntry(entry, draft.state.records.leases.get(entry.lease ?? '')));
  const ended = entries.flatMap(({ entry: { id, status, createdAt, isEarliest, start }, isNew }) => {
    if (isNew || status === 'waiting') return [];
    const isServed = status === 'booked';
    const wait = { waited: draft.now - createdAt, start: isServed && isEarliest ? start : null };
    return partIdsOf(id).map((part) => ({ id: part, outcome: isServed ? 'served' : 'abandoned', ...wait }));
  });
  const waits = [...ended, ...shortenedWaits(draft)];
  return Promise.all([
    recordUnmet(session, begun),
    waits.length > 0 && session.query(END_WAITS, [JSON.stringify(waits)]),
  ]);
}

const COLUMNS = `id, kind, outcome, cause, project, user_name, asked_at, starts_at, seconds, reservations,
  wait_seconds`;

const NOW = '$3::float8';

/** The leases and the entries of the waitlist that had to wait, or still do. */
const LEASES = `select id, kind, outcome, cause, project, user_name, asked_at, starts_at, seconds, reservations,
    coalesce(wait_seconds, (${NOW} - date_part('epoch', asked_at))::bigint) as wait_seconds
  from unmet_requests where outcome <> 'refused'`;

/** The jobs outside any lease that did not start at once. */
const JOBS = `select id, 'job' as kind,
    case first_wait -> 'isServed' when 'true' then 'served' when 'false' then 'abandoned' else 'waiting' end as outcome,
    'no-capacity' as cause, project, user_name, created_at as asked_at, created_at as starts_at,
    duration_seconds as seconds, jsonb_build_array(demand) as reservations,
    coalesce((first_wait -> 'seconds')::float8, ${NOW} - date_part('epoch', created_at))::bigint as wait_seconds
  from jobs
  where lease is null and (first_wait -> 'seconds' > '0' or (status = 'queued' and reclaims = 0 and first_wait is null))`;

/** A request is in a range if it was made in it, or wanted time in it. */
const IN_RANGE = `($4::text is null or project in (select jsonb_array_elements_text($4::text::jsonb))) and (
    (asked_at >= to_timestamp($1::float8) and (asked_at < to_timestamp($2::float8) or $2::float8 = ${NOW}))
    or (starts_at < to_timestamp($2::float8) and ${ENDS_AT} > to_timestamp($1::float8)))`;

/** A refusal does not count if the same person went on to wait for the same thing. */
const REQUESTS = `with waited as materialized (
    select *, case kind when 'lease' then ${SUBJECT} end as subject, ${ENDS_AT} as ends_at
    from (${LEASES} union all ${JOBS}) as found
    where ${IN_RANGE}
  ), requests as (
    select ${COLUMNS} from waited
    union all select ${COLUMNS} from unmet_requests as refusal where outcome = 'refused' and ${IN_RANGE}
      and not exists (select from waited where waited.subject collate "C" = refusal.subject
        and waited.starts_at < refusal.ends_at and waited.ends_at > refusal.starts_at)
  )`;

const DEMAND = `${REQUESTS}, asked as (
    select key, nullif(shape ->> 'where', '') as selector, outcome, cause, wait_seconds,
      coalesce(user_name, ':' || project) as person, sum(${AMOUNT} * ${SECONDS}) as amount_seconds
    from requests, ${CLASSES} group by id, 1, 2, 3, 4, 5, 6
  )
  select key as "className", selector as "where", count(distinct person)::float8 as people,
    count(*)::float8 as requests, count(*) filter (where outcome = 'refused')::float8 as refused,
    count(*) filter (where cause = 'limit-exceeded')::float8 as limited, sum(amount_seconds) as "amountSeconds",
    round(percentile_cont(0.5) within group (order by wait_seconds)) as "medianWaitSeconds",
    max(wait_seconds)::float8 as "longestWaitSeconds"
  from asked group by key, selector
  order by key collate "C", "amountSeconds" desc, selector collate "C"`;

const LIST = `${REQUESTS}
  select id, kind, outcome, cause, project, user_name as "user", date_part('epoch', asked_at) as "askedAt",
    date_part('epoch', starts_at) as start, seconds::float8, reservations, wait_seconds::float8 as "waitSeconds"
  from requests where (asked_at, id) > (to_timestamp($5::float8), $6::text)
  order by asked_at, id limit $7::float8::bigint`;

function parametersOf({ from, to, now, projects }: ReportQuery): (string | number | null)[] {
  return [from, to, now, projects && JSON.stringify(projects)];
}

export function readDemand(session: Session, query: ReportQuery): Promise<DemandRow[]> {
  return session.query(DEMAND, parametersOf(query));
}

/** Lists the requests in the order in which they were made. */
export function listUnmet(
  session: Session,
  query: ReportQuery,
  after: UnmetPosition | undefined,
  limit: number,
): Promise<UnmetRequest[]> {
  return session.query(LIST, [...parametersOf(query), after?.askedAt ?? 0, after?.id ?? '', limit]);
}
