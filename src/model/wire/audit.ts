// The audit's query and reply, and how a change becomes one of its entries.

import { z } from 'zod';
import {
  AUDITED_SETTINGS,
  type AuditEntry,
  type AuditedKind,
  type AuditedSetting,
  COLLECTIONS,
  isAuditedKind,
  type Snapshot,
} from '../audit.ts';
import { type Change, type Kind, keyOf, type Records } from '../change.ts';
import { SYSTEM_ACTOR } from '../people.ts';
import type { Setting } from '../settings.ts';
import { formatInstant } from '../time/instants.ts';
import { isSame } from '../values/patch.ts';
import { rangeFields, rangeOf } from './calendar.ts';
import { feedReply, inviteReply, tokenReply } from './credentials.ts';
import * as field from './fields.ts';
import { grantReply } from './grants.ts';
import { jobReply } from './jobs.ts';
import { leaseReply } from './leases.ts';
import { siteLimitsReply } from './limits.ts';
import { maintenanceReply } from './maintenance.ts';
import { pageFields } from './paging.ts';
import { projectReply, userReply } from './people.ts';
import { providerReply } from './providers.ts';
import { ratesReply } from './rates.ts';
import { seriesSummaryReply } from './series.ts';
import { subscriptionSummaryReply } from './subscriptions.ts';
import { entryReply } from './waitlist.ts';

const HIDDEN = '(hidden)';

/** People put passwords in `env` too, and the audit is kept for years. So it has only the names. */
function jobSnapshot(job: Records['jobs'], time: number): object {
  const reply = jobReply(job, time);
  const env = reply.env && Object.fromEntries(Object.keys(reply.env).map((name) => [name, HIDDEN]));
  return { ...reply, env };
}

/** A receiver may expect a password in the query of its URL. */
function subscriptionSnapshot(subscription: Records['subscriptions']): object {
  const { origin, pathname, search } = new URL(subscription.url);
  return { ...subscriptionSummaryReply(subscription), url: origin + pathname + (search && `?${HIDDEN}`) };
}

/**
 * How the audit shows each kind of record. A new kind needs a line here: give the function that makes the reply of
 * its GET route. A secret that no reply shows then never reaches the audit.
 */
const SNAPSHOTS: { readonly [K in AuditedKind]: (record: Records[K], time: number) => object } = {
  projects: projectReply,
  users: userReply,
  tokens: tokenReply,
  invites: inviteReply,
  feeds: feedReply,
  providers: (provider) => providerReply(provider, () => true),
  properties: ({ name, isPrivate, version }) => ({ name, private: isPrivate, version }),
  series: seriesSummaryReply,
  leases: (lease) => leaseReply(lease),
  waitlist: (entry) => entryReply(entry),
  maintenance: maintenanceReply,
  jobs: jobSnapshot,
  grants: (grant) => grantReply(grant),
  subscriptions: subscriptionSnapshot,
};

const SETTING_SNAPSHOTS: { readonly [Name in AuditedSetting]: (setting: Setting<Name>) => object } = {
  rates: ratesReply,
  limits: siteLimitsReply,
};

const ALL_SNAPSHOTS = { ...SNAPSHOTS, ...SETTING_SNAPSHOTS };

/** Returns the collection and the key under which a change is audited, or null if it is not. */
function subjectOf({
  kind,
  record,
  actor,
}: Change): { kind: AuditedKind | AuditedSetting; key: string } | null {
  if (actor === SYSTEM_ACTOR) return null;
  // A driver reports on its grants all day. What a report does to a lease or job is audited.
  if (kind === 'grants' && actor.startsWith('driver:')) return null;
  if (isAuditedKind(kind)) return { kind, key: keyOf(record) };
  const setting = AUDITED_SETTINGS.find((name) => kind === 'settings' && name === record.name);
  return setting ? { kind: setting, key: 'site' } : null;
}

/** A program renews its lease or job every few seconds, to show that it is alive. */
function isRenewal(before: Records[Kind] | null, { record, removed }: Change): boolean {
  if (removed || !before || !('renewBy' in before) || !('renewBy' in record)) return false;
  const unversioned = { renewBy: null, version: null, revisedAt: null };
  return (
    before.renewBy !== record.renewBy && isSame({ ...before, ...unversioned }, { ...record, ...unversioned })
  );
}

/** Returns the audit's entry for a change, or null if it has none. `before` is the record that it replaced. */
export function auditEntryOf(change: Change, before: Records[Kind] | null): AuditEntry | null {
  const subject = subjectOf(change);
  if (!subject || isRenewal(before, change)) return null;
  const { seq, time, actor, reason, record, removed } = change;
  const show = ALL_SNAPSHOTS[subject.kind] as (record: unknown, time: number) => Snapshot;
  return {
    seq,
    time,
    actor,
    kind: subject.kind,
    key: subject.key,
    before: before && show(before, time),
    after: removed ? null : show(record, time),
    reason,
  };
}

export const auditQuery = z
  .strictObject({
    actor: field.text.optional().describe('A user, `token:NAME` or `driver:NAME`.'),
    kind: z.enum(COLLECTIONS).optional().describe('A collection.'),
    key: field.text.optional().describe("An object's name or id."),
    ...rangeFields,
    order: z.enum(['oldest', 'newest']).optional().describe('Which comes first. Default `oldest`.'),
    ...pageFields,
  })
  .transform((query, context) => ({ ...query, ...rangeOf(query, context) }));

const snapshot = z.record(z.string(), z.unknown()).readonly().nullable();

export const auditEntrySchema = z
  .object({
    seq: z
      .int()
      .describe('The number of the change, and of its event. For an upload, that of the change before.'),
    time: field.instantReply,
    actor: z.string(),
    kind: z.string().describe('A collection, such as `users` or `leases`.'),
    key: z.string().describe("The object's name or id. It is `site` for the site's rates and limits."),
    before: snapshot.describe('The object as the API showed it. Null if it is new.'),
    after: snapshot.describe('Null if it was removed.'),
    reason: z.string().nullable().describe('Why, if the actor said.'),
  })
  .meta({ id: 'AuditEntry' });

export type AuditQuery = z.input<typeof auditQuery>;
export type AuditEntryReply = z.infer<typeof auditEntrySchema>;

export function auditEntryReply(entry: AuditEntry): AuditEntryReply {
  return { ...entry, time: formatInstant(entry.time) };
}
