// Audit checks that nothing stays in a status after the time at which the clock should have moved it on. Each
// query finds the overdue rows of one table.

import { type Check, NOW, UNFINISHED, WAITLIST_MIGRATIONS } from './check.ts';

/** Every batch begins with the work that is due, so one minute is enough to allow for a short backlog. */
const LATE = `${NOW} - interval '1 minute'`;

const LEASES = `select format('The lease %s is still %s, though it was due at %s', id, status, due)
  from leases, least(
    ends_at, hold_until,
    case when status <> 'held' then renew_by end,
    case when status = 'pending' then starts_at when status = 'starting' and not is_confirming then ready_at end
  ) as due
  where ${UNFINISHED} and status <> 'ending' and due < ${LATE}`;

const JOBS = `select format('The job %s is still %s, though it was due at %s', id, status, to_timestamp(due))
  from jobs, least(
    date_part('epoch', renew_by),
    (run ->> 'deadline')::float8,
    (run ->> 'start')::float8 + duration_seconds - ran_seconds
  ) as due
  where ${UNFINISHED} and due < date_part('epoch', ${LATE})`;

const CLEANINGS = `select format('%s is still being cleaned, though that ended at %s', allocation ->> 'provider', ends_at)
  from cleanings where ends_at < ${LATE}`;

const MAINTENANCE = `select format('The maintenance window %s is still there, though it ended at %s', id, ends_at)
  from maintenance where ends_at < ${LATE}`;

const GRANTS = `select format('The grant %s is still waiting, though it was due at %s', id, due)
  from grants, least(answer_by, forget_at) as due where due < ${LATE}`;

const ENTRIES = `select format('The waitlist entry %s is still waiting, though it lapsed after %s', id, last_chance)
  from waitlist where status = 'waiting' and last_chance < ${LATE}`;

export const OVERDUE_CHECKS: readonly Check[] = [
  ...[LEASES, JOBS, CLEANINGS, MAINTENANCE, GRANTS].map((query) => ({ promise: 6, query })),
  { promise: 6, query: ENTRIES, migrations: WAITLIST_MIGRATIONS },
];
