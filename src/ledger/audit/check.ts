// The form of an audit check, and the pieces of SQL that several checks use.

export interface Check {
  readonly promise: number;
  /** Selects one sentence for each breach. */
  readonly query: string;
  /**
   * The number of migrations that the query needs, if more than one. A site may be audited before it is
   * upgraded.
   */
  readonly migrations?: number;
}

/** The number of migrations after which there is a waitlist. */
export const WAITLIST_MIGRATIONS = 15;

/** The tables are judged at their last change, so that a site which is merely stopped is still in order. */
export const NOW = '(select time from head)';

/** This lists the finished statuses, so that a status which is added later is audited too. */
export const UNFINISHED = `status not in ('ended', 'cancelled', 'expired', 'preempted', 'finished', 'failed')`;

const LENDING = `select id from leases where status = 'active' and ((lend_idle and not is_busy) or lent_until is not null)`;

/**
 * Filters `allocations` so that a lease and the jobs inside it are not both counted. It keeps the jobs if the
 * lease lends its idle part, and otherwise the lease.
 */
export const COUNTED_ONCE = `id not in (
    ${LENDING} union all select id from jobs where run is not null and lease not in (${LENDING}) and lease is not null
  )`;
