import type { Labels } from './values/selectors.ts';

/** A holding is a lease or a job. These are the fields that the two share. Times are seconds since 1970. */
export interface Holding {
  readonly id: string;
  readonly version: number;
  /** The sequence number of the change that created it, which orders lists and queues. */
  readonly serial: number;
  readonly name: string | null;
  readonly labels: Labels;
  readonly project: string;
  readonly user: string | null;
  /** True if it was made with a project's token. The project's other programs may then change it. */
  readonly byProgram: boolean;
  readonly createdAt: number;
  readonly renewWithinSeconds: number | null;
  /** The time at which it ends unless it is renewed. */
  readonly renewBy: number | null;
}

/** What a driver could not do for a lease or job. */
export interface Failure {
  readonly provider: string;
  readonly message: string;
}

export const WARNING_KINDS = ['grace', 'teardown', 'unconfirmed', 'driver'] as const;

/** Trouble on a provider that has not yet cost a lease or job its place, and that its holder should know of. */
export interface Warning {
  readonly provider: string;
  readonly kind: (typeof WARNING_KINDS)[number];
  readonly message: string;
  /** The end of a grace. */
  readonly until: number | null;
}

/** All the holdings that have no failures or warnings share this list, which saves memory. */
export const NONE: readonly never[] = [];
