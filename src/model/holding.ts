import type { Labels } from './values/selectors.ts';

/** What leases and jobs have in common. Times are seconds since 1970. */
export interface Holding {
  readonly id: string;
  readonly version: number;
  /** The sequence number of the change that created it, which orders lists and queues. */
  readonly serial: number;
  readonly name: string | null;
  readonly labels: Labels;
  readonly project: string;
  readonly user: string | null;
  /** Made with a project's token, so that the project's other programs may change it. */
  readonly byProgram: boolean;
  readonly createdAt: number;
  readonly renewWithinSeconds: number | null;
  /** When it ends unless renewed. */
  readonly renewBy: number | null;
}
