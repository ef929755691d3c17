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
