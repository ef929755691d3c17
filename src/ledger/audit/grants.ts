// Audit checks that the grants match the allocations, and that nothing waits for a driver for ever.

import { type Check, UNFINISHED } from './check.ts';

const GRANTS = `granted as (
    select grants.*, coalesce(lease, job) as holder, allocation ->> 'provider' collate "C" as provider,
      is_entered and state is distinct from 'absent' as may_be_there
    from grants
  )`;

/**
 * Each allocation on a provider with a driver needs one grant. A hold has no grants yet, and an ending lease
 * has given up its grants.
 */
const MISCOUNTED = `with ${GRANTS}, placed as (
    select id as holder, name as provider, count(*) as copies
    from allocations join (select name from providers where driver is not null) as driven on name = provider
    where ${UNFINISHED} and status not in ('held', 'ending')
    group by id, name
  ), given as (
    select holder, provider, count(*) as grants from granted where want <> 'absent' group by holder, provider
  )
  select format('The lease or job %s has %s placement(s) and %s grant(s) on %s',
    holder, coalesce(copies, 0), coalesce(grants, 0), provider)
  from placed full join given using (holder, provider) where copies is distinct from grants`;

/** A grant that is absent is kept only as a memory, so it may outlast its provider. */
const WRONG_DRIVER = `with ${GRANTS}
  select format('The grant %s is for the driver %s, which has no provider %s', id, driver, provider)
  from granted where state is distinct from 'absent' and not exists (
    select from providers where name = provider and providers.driver = granted.driver
  )`;

const WANTED_TOO_SOON = `with ${GRANTS}
  select format('The grant %s is wanted on %s before the grant %s was reported absent', own.id, provider, earlier.id)
  from granted as own join granted as earlier using (provider)
  where own.lease is not null and own.want = 'present' and own.may_be_there
    and earlier.lease is not null and earlier.want = 'absent' and earlier.may_be_there
    and (own.allocation ? 'whole' or earlier.allocation ? 'whole')`;

const ENDING_FOR_NOTHING = `with ${GRANTS}
  select format('The lease %s is still ending, though it waits for no driver', id)
  from leases where status = 'ending' and id not in (
    select holder from granted join providers on name = provider where may_be_there and not is_unreachable
  )`;

const UNTIMED = `with ${GRANTS}
  select format('The grant %s awaits an answer with no time limit', id)
  from granted join providers on name = provider
  where answer_by is null and not is_unreachable
    and case when want = 'absent' then state is distinct from 'absent' else is_entered and state is null end`;

export const GRANT_CHECKS: readonly Check[] = [
  { promise: 2, query: WRONG_DRIVER },
  { promise: 4, query: MISCOUNTED },
  { promise: 4, query: WANTED_TOO_SOON },
  { promise: 6, query: ENDING_FOR_NOTHING },
  { promise: 6, query: UNTIMED },
];
