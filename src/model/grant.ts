import type { Allocation } from './allocation.ts';

export const GRANT_WANTS = ['upcoming', 'present', 'leaving', 'absent'] as const;
export const GRANT_STATES = ['present', 'absent', 'failed'] as const;
export const FAULTS = ['host', 'work'] as const;

/** Whose fault a failure is: the provider's, or that of what its holder asked to run. */
export type Fault = (typeof FAULTS)[number];
export type GrantWant = (typeof GRANT_WANTS)[number];
export type GrantState = (typeof GRANT_STATES)[number];

/** One placement of a copy of a lease or job, for the driver of its provider to enforce. */
export interface Grant {
  readonly id: string;
  readonly version: number;
  readonly serial: number;
  readonly driver: string;
  /** Exactly one of `lease` and `job` is set. */
  readonly lease: string | null;
  readonly job: string | null;
  /**
   * The reservation, or the run of the job. It tells apart several grants of one lease or job on one
   * provider.
   */
  readonly source: string;
  readonly project: string;
  readonly user: string | null;
  readonly allocation: Allocation;
  readonly start: number;
  readonly end: number | null;
  readonly deadline: number | null;
  readonly want: GrantWant;
  /** What the driver last reported since `want` changed. */
  readonly state: GrantState | null;
  readonly busy: boolean | null;
  readonly message: string | null;
  /**
   * The grant has been wanted `present`, so parts of it may be on the provider until it is reported `absent`.
   */
  readonly isEntered: boolean;
  /** The grant's start has come, but it waits until an earlier occupant is reported `absent`. */
  readonly isBlocked: boolean;
  /** The driver has reported `failed` since the grant was wanted `absent`. */
  readonly hasTeardownFailed: boolean;
  /** The provider becomes unreachable at this time unless the driver has answered. */
  readonly answerBy: number | null;
  /** A grant that is over is kept until this time, so that a repeated report gets the same answer. */
  readonly forgetAt: number | null;
}

export function holdingIdOf(grant: Grant): string {
  return (grant.lease ?? grant.job) as string;
}

export function isOccupying({ isEntered, state }: Grant): boolean {
  return isEntered && state !== 'absent';
}

/** Whether the holder has given the grant up, and the driver has not yet reported it gone. */
export function isUncleared(grant: Grant): boolean {
  return grant.want === 'absent' && isOccupying(grant);
}

export function isUnanswered({ want, state, isEntered }: Grant): boolean {
  return want === 'absent' ? state !== 'absent' : isEntered && state === null;
}
