// Reads from the usage intervals what leases had in the past, for the calendar and for new budgets.

import { FINISHED_LEASE_STATUSES } from '../../model/lease-status.ts';
import { longestBudgetSeconds } from '../../model/limit.ts';
import type { Project } from '../../model/people.ts';
import type { PastUse, UsageInterval } from '../../model/usage.ts';
import type { Session } from '../database.ts';
import type { PastUseQuery } from '../queries.ts';
import { stints } from '../schema/holdings.ts';
import { selectRecords } from './mapping.ts';

const IS_FINISHED = `status in ('${FINISHED_LEASE_STATUSES.join("', '")}')`;

/** Selects each copy that a finished lease had after the time `$1`. */
const PAST_SHARES = `stints join leases on leases.id = holder, jsonb_array_elements(allocations) as share
  where kind = 'leased' and ${IS_FINISHED} and stints.ends_at > to_timestamp($1::float8)`;

/** Whether the user `$2` was given a copy on the provider of `share`. */
const IS_ASSIGNED = `exists (select from jsonb_array_elements(reservations) as reservation,
    jsonb_array_elements(reservation -> 'allocations') as given
  where reservation ? 'assignTo' and given ->> 'provider' = share ->> 'provider'
    and reservation -> 'assignTo' ->> (given ->> 'copy')::integer = $2::text)`;

const PROVIDERS = '(select array(select jsonb_array_elements_text($4::text::jsonb)))::text[]';

const PAST_USE = `select leases.id, name, leases.project, leases.user_name as "user", status,
    share ->> 'provider' as provider, date_part('epoch', stints.starts_at) as start,
    date_part('epoch', stints.ends_at) as "end", jsonb_agg(share) as shares, bool_or(${IS_ASSIGNED}) as "isAssigned"
  from ${PAST_SHARES} and stints.starts_at < to_timestamp($3::float8) and share ->> 'provider' = any(${PROVIDERS})
  group by leases.id, stints.id, share ->> 'provider'
  order by array_position(${PROVIDERS}, share ->> 'provider'), stints.starts_at limit $5::integer`;

export function readPastUse(session: Session, query: PastUseQuery): Promise<PastUse[]> {
  const { from, user, to, providers, limit } = query;
  return session.query(PAST_USE, [from, user, to, JSON.stringify(providers), limit]);
}

const PAST_PROVIDERS = `select distinct share ->> 'provider' as provider
  from ${PAST_SHARES} and (leases.user_name = $2::text or ${IS_ASSIGNED})`;

export async function readPastProviders(session: Session, user: string, from: number): Promise<string[]> {
  const rows = await session.query<{ provider: string }>(PAST_PROVIDERS, [from, user]);
  return rows.map(({ provider }) => provider);
}

/** Returns the intervals in which a project leased something after `from`. */
export function readLeasedIntervals(
  session: Session,
  project: string | null,
  from: number,
): Promise<UsageInterval[]> {
  return session.query(
    `${selectRecords(stints)} where kind = 'leased' and project = coalesce($1::text, project) and ends_at > to_timestamp($2::float8) order by serial`,
    [project, from],
  );
}

const UNCOUNTED = `select project, seconds from jsonb_to_recordset($1::text::jsonb) as budget (project text, seconds float8)
  where exists (select from stints where kind = 'leased' and stints.project = budget.project
    and ends_at > to_timestamp($2::float8 - seconds)
    and (keep_until is null or keep_until < ends_at + make_interval(secs => seconds)))`;

/** Returns each project, with its budget's period, that has use in that period which is not kept for all of it. */
export async function readUncountedUse(
  session: Session,
  projects: readonly Project[],
  now: number,
): Promise<{ project: string; seconds: number }[]> {
  const budgets = projects
    .map(({ name, limits }) => ({ project: name, seconds: longestBudgetSeconds(limits) }))
    .filter(({ seconds }) => seconds > 0);
  return budgets.length === 0 ? [] : session.query(UNCOUNTED, [JSON.stringify(budgets), now]);
}
