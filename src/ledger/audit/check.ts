export interface Check {
  readonly promise: number;
  /** Selects one sentence for each breach. */
  readonly query: string;
  /** How many migrations its tables need, if more than the first. A site is audited before an upgrade too. */
  readonly migrations?: number;
}

/** The tables are judged at their last change, so that a site which is merely stopped is still in order. */
export const NOW = '(select time from head)';

/** Said by what it is not, so that a status which is added later is audited too. */
export const UNFINISHED = `status not in ('ended', 'cancelled', 'expired', 'preempted', 'finished', 'failed')`;

const LENDING = `select id from leases where status = 'active' and ((lend_idle and not is_busy) or lent_until is not null)`;

/** Of the rows of `allocations`, keeps either a lease or the jobs inside it: the jobs if it lends the rest. */
export const COUNTED_ONCE = `id not in (
    ${LENDING} union all select id from jobs where run is not null and lease not in (${LENDING}) and lease is not null
  )`;
