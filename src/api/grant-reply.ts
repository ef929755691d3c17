import { beforeEndOf } from '../model/blazar.ts';
import type { Grant } from '../model/grant.ts';
import { type Caller, loginOf } from '../model/people.ts';
import { type GrantReply, grantReply, type JobFields, jobFields } from '../model/wire/grants.ts';
import type { View } from '../scheduler/state/draft.ts';
import type { Services } from './services.ts';

export interface GrantSettings extends Pick<Services, 'keystoneIdsOf'> {
  /** Who reads the grant. It is left out for a reply that may be stored, which must hold no secret. */
  readonly caller?: Caller;
}

/** Returns a grant with all that its driver needs to know of its holder, except the fields of its job. */
export function grantForDriver(
  grant: Grant,
  { state: { records } }: View,
  { keystoneIdsOf }: GrantSettings,
): GrantReply {
  const keystoneProjects = keystoneIdsOf?.(grant.project) ?? [];
  const user = records.users.get(grant.user ?? '');
  const lease = records.leases.get(grant.lease ?? '');
  // A finished lease is not among the records. Its `before_end` is then unknown, so no driver is told of its end.
  const isAtLeaseEnd = grant.want === 'absent' && (lease?.end ?? Infinity) <= (grant.deadline ?? -Infinity);
  return {
    ...grantReply(grant),
    login: loginOf(grant, records),
    sshKeys: user && !user.disabled ? user.sshKeys : [],
    userDisabled: user?.disabled || undefined,
    beforeEnd: beforeEndOf(lease?.blazar, grant.source),
    leaseEnded: isAtLeaseEnd || undefined,
    keystoneProjects: keystoneProjects.length > 0 ? keystoneProjects : undefined,
  };
}

/** Returns the fields of a grant's job. Secrets show only to the driver's own token, and not to an administrator. */
export function jobFieldsOf(grant: Grant, { state }: View, { caller }: GrantSettings): JobFields | undefined {
  const job = state.records.jobs.get(grant.job ?? '');
  return job && jobFields(job, caller?.driver === grant.driver);
}
