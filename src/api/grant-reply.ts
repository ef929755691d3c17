import { beforeEndOf } from '../model/blazar.ts';
import type { Grant } from '../model/grant.ts';
import type { Job } from '../model/job.ts';
import { type GrantReply, grantReply } from '../model/wire/grants.ts';
import type { View } from '../scheduler/state/draft.ts';
import type { Services } from './services.ts';

export type GrantSettings = Pick<Services, 'keystoneIdsOf'>;

/** Returns a grant with all that its driver needs to know of its holder. Pass the job to include its fields. */
export function grantForDriver(
  grant: Grant,
  { state: { records } }: View,
  { keystoneIdsOf }: GrantSettings,
  job?: Job,
): GrantReply {
  const keystoneProjects = keystoneIdsOf?.(grant.project) ?? [];
  return {
    ...grantReply(grant, records.users.get(grant.user ?? ''), job),
    beforeEnd: beforeEndOf(records.leases.get(grant.lease ?? '')?.blazar, grant.source),
    keystoneProjects: keystoneProjects.length > 0 ? keystoneProjects : undefined,
  };
}
