// Brings the records in the change log to today's shape, whichever version of Leasehold wrote them.

import type { Kind, Records } from '../../model/change.ts';
import { Refusal } from '../../model/refusal.ts';

/** A record as an earlier version stored it. Today's types do not describe it. */
type OldRecord = Readonly<Record<string, unknown>>;

/** Takes records from one shape version to the next. It lists only the kinds that changed. */
export type UpgradeStep = { readonly [K in Kind]?: (record: OldRecord) => OldRecord };

/**
 * The first step takes a record from shape version 1 to 2, the second from 2 to 3, and so on. Changes that
 * were written before shapes had versions count as version 1.
 *
 * A migration brings the rows of a record's own table up to date. The change log is never rewritten, so its
 * records go through these steps whenever they are read: to catch up, and for events, webhooks and mail.
 *
 * To add, rename or reshape a field of a stored record:
 *
 * 1. Append a step. For a new field `note` of a lease, it is `{ leases: (lease) => ({ note: null, ...lease }) }`.
 *    `SHAPE_VERSION` rises by itself.
 * 2. Add a migration that gives the table's rows the same value. For a field inside a JSON column, write the
 *    `update` by hand (`npm run db:generate -- --custom`). The migration also stops older servers.
 *
 * Never change or remove a step that has been released: stored changes refer to it by its position.
 */
const UPGRADE_STEPS: readonly UpgradeStep[] = [
  // These two fields were added while changes had no version, so a record of version 1 may have them or not.
  {
    tokens: (token) => ({ source: null, ...token }),
    invites: (invite) => ({ email: null, ...invite }),
  },
  { series: (series) => ({ localSeconds: null, ...series }) },
  { leases: (lease) => ({ revisedAt: null, ...lease }) },
  {
    providers: (provider) => ({
      downGraceSeconds: 300,
      losses: [],
      failedLaunches: [],
      quarantine: null,
      ...provider,
    }),
    leases: (lease) => ({ warnings: [], ...lease }),
    jobs: (job) => ({ failures: [], warnings: [], ...job }),
    grants: (grant) => ({ hasTeardownFailed: false, ...grant }),
  },
  { leases: (lease) => ({ owedRepair: null, ...lease }) },
  { projects: (project) => ({ login: null, ...project }) },
  {
    leases: (lease) => ({ price: null, ...lease }),
    jobs: (job) => ({ price: null, firstWait: null, ...job }),
  },
  { leases: (lease) => ({ waivedLimits: [], moveUpSeconds: null, notBefore: null, retry: null, ...lease }) },
  { jobs: (job) => ({ isAssigneeOnly: false, fairShare: null, ...job }) },
  {
    users: (user) => ({ noticeEmail: null, timeZone: null, ...user }),
    projects: (project) => ({ email: null, ...project }),
    jobs: (job) => ({ notify: false, ...job }),
  },
];

/** The shape version of the records that this process writes. */
export const SHAPE_VERSION = UPGRADE_STEPS.length + 1;

/** What an upgrade needs of a row of the change log. */
interface StoredChange {
  readonly seq: number;
  readonly kind: Kind;
  readonly record: object;
  readonly shapeVersion: number;
}

/** Returns a change's record in today's shape. It throws a refusal if a later version of Leasehold wrote it. */
export function upgradeRecord(change: StoredChange, steps = UPGRADE_STEPS): Records[Kind] {
  const { seq, kind, shapeVersion } = change;
  const newest = steps.length + 1;
  if (shapeVersion > newest) {
    throw new Refusal(
      'unavailable',
      `Change ${seq} was written by a later version of Leasehold (its records have shape ${shapeVersion}, and this server knows up to ${newest}); use a server of that version, and upgrade this one`,
    );
  }
  let { record } = change;
  for (const step of steps.slice(shapeVersion - 1)) record = step[kind]?.(record as OldRecord) ?? record;
  return record as Records[Kind];
}
