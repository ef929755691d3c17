import { BOUNDS, pastBound } from '../../../model/bounds.ts';
import type { Caller } from '../../../model/people.ts';
import {
  asReported,
  DEFAULT_CONFIRM_WITHIN_SECONDS,
  DEFAULT_DOWN_GRACE_SECONDS,
  type Provider,
} from '../../../model/provider.ts';
import { invalid, Refusal, refusalWith } from '../../../model/refusal.ts';
import { type Fields, isSame, type MapPatch, mergeMap, withFields } from '../../../model/values/patch.ts';
import type { LabelValue } from '../../../model/values/selectors.ts';
import { notFound, requireNoTwin, requireProject, requireVersion, type Stored } from '../../access/rights.ts';
import { checkLabelCount } from '../../admission/holdings.ts';
import { dropGrants, resetTimers } from '../../reconcilers/grants.ts';
import { setClaim } from '../../reconcilers/jobs/serve.ts';
import type { Draft } from '../../state/draft.ts';
import { endJob, reclaimNow } from '../../transitions/job.ts';
import { recordLifetime } from '../../transitions/usage.ts';
import { applyLastingLosses, withGrace } from './grace.ts';
import { checkedHardware, type GivenHardware } from './hardware.ts';
import { leaveMaintenance } from './maintenance.ts';
import { asWrittenBy, type GivenFields, requireWriter } from './writers.ts';

/** The fields that a provider keeps when a PUT replaces it. */
type KeptFields = Pick<Provider, 'version' | 'serial' | 'createdAt' | 'updatedAt' | 'blazar'>;

type ProviderFields = Omit<
  Provider,
  | 'name'
  | Exclude<keyof KeptFields, 'blazar'>
  | 'driverLabels'
  | 'isDraining'
  | 'isUnreachable'
  | 'losses'
  | 'failedLaunches'
  | 'quarantine'
>;

/** Describes a whole provider. A field that is left out takes its default. */
export type ProviderInput = Fields<ProviderFields> & { readonly name: string };

type ProviderPatch = Fields<
  Omit<ProviderFields, 'resources' | 'labels' | 'items' | 'downItems'> & {
    resources: MapPatch<number>;
    labels: MapPatch<LabelValue> | null;
    items: MapPatch<readonly string[]> | null;
    downItems: MapPatch<readonly string[]> | null;
  }
>;

const DEFAULTS: Omit<Provider, 'name' | keyof KeptFields> = {
  kind: 'host',
  status: 'up',
  resources: {},
  labels: {},
  cleaningSeconds: 0,
  reclaimMarginSeconds: 0,
  items: {},
  downItems: {},
  numa: [],
  attachedTo: null,
  owner: null,
  openWithinSeconds: 0,
  driver: null,
  confirmWithinSeconds: DEFAULT_CONFIRM_WITHIN_SECONDS,
  downGraceSeconds: DEFAULT_DOWN_GRACE_SECONDS,
  losses: [],
  failedLaunches: [],
  quarantine: null,
  driverLabels: [],
  isDraining: false,
  isUnreachable: false,
};

function checkedProvider(
  draft: Draft,
  caller: Caller,
  wanted: Provider,
  given: GivenHardware & GivenFields,
): Provider {
  const stored = draft.state.records.providers.get(wanted.name);
  const provider = asWrittenBy(caller, stored, wanted, given);
  if (provider.owner !== null) requireProject(draft, 'owner', provider.owner);
  checkLabelCount(provider.labels);
  const agreed = checkedHardware(provider, given);
  // A driver's write keeps `downItems` whole, so that a broken item which vanishes is still broken when it
  // comes back.
  const written = caller.driver === undefined ? agreed : { ...agreed, downItems: provider.downItems };
  // A write that gives the resources too describes the whole provider, and may only repeat what it read.
  const isSetDown = given.status === 'down' && given.resources === undefined;
  return withGrace(draft, caller, stored, written, isSetDown);
}

function replaceProvider(draft: Draft, stored: Provider, provider: Provider): Provider {
  if (isSame(provider, stored)) return stored;
  const { bookings, loans } = draft.state.inventory.get(stored.name);
  if (provider.kind !== stored.kind && bookings.size + loans.size > 0) {
    throw new Refusal(
      'conflict',
      `${stored.name} is in use as a ${stored.kind}; drain it before changing its kind`,
    );
  }
  if (provider.driver !== stored.driver) dropGrants(draft, stored.name);
  const revised = draft.revise('providers', { ...provider, updatedAt: draft.now }, 'provider.updated');
  if (provider.isUnreachable !== stored.isUnreachable) resetTimers(draft, stored.name);
  // A shorter grace may be over already.
  return provider.downGraceSeconds < stored.downGraceSeconds ? applyLastingLosses(draft, revised) : revised;
}

function keptFieldsOf({ nextSeq, now }: Draft, stored: Provider | undefined): KeptFields {
  const { version = 1, serial = nextSeq, createdAt = now, updatedAt = null, blazar = null } = stored ?? {};
  return { version, serial, createdAt, updatedAt, blazar };
}

export function putProvider(draft: Draft, caller: Caller, input: ProviderInput): Stored<Provider> {
  const stored = draft.state.records.providers.get(input.name);
  requireWriter(caller, stored);
  const provider = withFields<Provider>(
    { ...DEFAULTS, name: input.name, ...keptFieldsOf(draft, stored) },
    input,
  );
  if (stored)
    return {
      record: replaceProvider(draft, stored, checkedProvider(draft, caller, provider, input)),
      created: false,
    };
  requireNoTwin(draft, 'providers', input.name);
  if (draft.state.inventory.size >= BOUNDS.providers) {
    throw invalid(
      'name',
      `a site has at most ${BOUNDS.providers} providers (providers); remove some first`,
      pastBound('providers'),
    );
  }
  return {
    record: draft.put('providers', checkedProvider(draft, caller, provider, input), 'provider.created'),
    created: true,
  };
}

function requireUnchanged(name: string, stored: Provider | undefined, ifVersion: number | undefined): void {
  if (ifVersion === undefined || ifVersion === (stored?.version ?? 0)) return;
  const change = !stored ? 'removed' : ifVersion === 0 ? 'added' : 'changed';
  throw new Refusal('version-mismatch', `${name} was ${change} meanwhile, so nothing was stored; try again`);
}

export function putProviders(
  draft: Draft,
  caller: Caller,
  inputs: readonly (ProviderInput & { readonly ifVersion?: number | undefined })[],
): Stored<Provider>[] {
  requireWriter(caller, undefined);
  const names = new Set<string>();
  return inputs.map(({ ifVersion, ...input }, index) => {
    if (names.has(input.name)) throw invalid(`items.${index}.name`, `${input.name} is given twice; keep one`);
    names.add(input.name);
    const stored = draft.state.records.providers.get(input.name);
    requireWriter(caller, stored);
    requireUnchanged(input.name, stored, ifVersion);
    return putProvider(draft, caller, input);
  });
}

function storedProvider(draft: Draft, caller: Caller, name: string): Provider {
  const stored = draft.state.records.providers.get(name);
  requireWriter(caller, stored);
  if (!stored) throw notFound('provider', name);
  return stored;
}

export function patchProvider(
  draft: Draft,
  caller: Caller,
  name: string,
  patch: ProviderPatch,
  ifVersion?: number,
): Provider {
  const stored = storedProvider(draft, caller, name);
  requireVersion(stored, ifVersion);
  const shown = asReported(stored);
  const maps = {
    resources: mergeMap(shown.resources, patch.resources),
    labels: mergeMap(stored.labels, patch.labels),
    items: mergeMap(shown.items, patch.items),
    downItems: mergeMap(stored.downItems, patch.downItems),
  };
  return replaceProvider(
    draft,
    stored,
    checkedProvider(draft, caller, withFields(shown, { ...patch, ...maps }), patch),
  );
}

/**
 * Removes a provider that no unfinished lease holds. Its jobs are reclaimed at once. A job that could resume
 * only there fails.
 */
export function deleteProvider(draft: Draft, caller: Caller, name: string): Provider {
  const stored = storedProvider(draft, caller, name);
  const schedule = draft.state.inventory.get(name);
  const bookings = schedule.allBookings();
  const leases = new Set(bookings.filter(({ kind }) => kind === 'lease').map(({ owner }) => owner));
  if (leases.size > 0) {
    throw refusalWith(
      'conflict',
      `${name} holds ${leases.size} unfinished lease(s), such as ${[...leases][0]}; set it to draining, and delete it once they are over`,
      { kind: 'in-use', name, leases: leases.size, jobs: 0 },
    );
  }
  for (const { owner } of bookings) {
    const cleaning = draft.state.records.cleanings.get(owner);
    const maintenance = draft.state.records.maintenance.get(owner);
    if (cleaning) draft.remove('cleanings', cleaning);
    if (maintenance) leaveMaintenance(draft, maintenance, name);
  }
  draft.asSystem(() => {
    for (const { job } of [...schedule.loans.values()]) reclaimNow(draft, job, `${name} was removed`);
    for (const { job } of [...schedule.claims.values()]) setClaim(draft, job, null);
    for (const job of [...draft.state.records.jobs.values()]) {
      if (job.homes?.includes(name))
        endJob(draft, job, 'failed', `it could resume only on ${name}, which was removed`);
    }
  });
  dropGrants(draft, name);
  recordLifetime(draft, schedule);
  draft.remove('providers', stored, 'provider.deleted');
  return stored;
}
