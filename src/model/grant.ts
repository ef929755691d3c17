import type { Allocation } from './allocation.ts';

export const GRANT_WANTS = ['upcoming', 'present', 'leaving', 'absent'] as const;
export const GRANT_STATES = ['present', 'absent', 'failed'] as const;

export type GrantWant = (typeof GRANT_WANTS)[number];
export type GrantState = (typeof GRANT_STATES)[number];

/** One placement of a copy of a lease or job, for the driver of its provider to enforce. */
export interface Grant {
  readonly id: string;
  readonly version: number;
  readonly serial: number;
  readonly driver: string;
  /** One of these two is set. */
  readonly lease: string | null;
  readonly job: string | null;
  /** Tells apart one holder's placements on a provider: the reservation, or which run of the job. */
  readonly source: string;
  readonly project: string;
  readonly user: string | null;
  readonly allocation: Allocation;
  readonly start: number;
  readonly end: number | null;
  readonly deadline: number | null;
  readonly want: GrantWant;
  /** The driver's last word on what is now wanted. */
  readonly state: GrantState | null;
  readonly busy: boolean | null;
  readonly message: string | null;
  /** It has been wanted present, so something of it may be on the provider until it is reported absent. */
  readonly isEntered: boolean;
  /** Its time has come, and it waits for an earlier occupant to be reported absent. */
  readonly isBlocked: boolean;
  /** When its provider becomes unreachable unless the driver answers. */
  readonly answerBy: number | null;
  /** Once it is over, it is kept until then, so that a repeated report gets the same answer. */
  readonly forgetAt: number | null;
}

export function holdingIdOf(grant: Grant): string {
  return (grant.lease ?? grant.job) as string;
}

export function isOccupying({ isEntered, state }: Grant): boolean {
  return isEntered && state !== 'absent';
}

/** Its holder has given it up, and the driver has not said that it is gone. */
export function isUncleared(grant: Grant): boolean {
  return grant.want === 'absent' && isOccupying(grant);
}

export function isUnanswered({ want, state, isEntered }: Grant): boolean {
  return want === 'absent' ? state !== 'absent' : isEntered && state === null;
}
