import type { Caller } from '../../../model/people.ts';
import { type Provider, withStatusFlags } from '../../../model/provider.ts';
import { invalid, Refusal } from '../../../model/refusal.ts';
import { isSame } from '../../../model/values/patch.ts';
import { requireAdmin } from '../../access/rights.ts';

/**
 * The fields that a driver may not change, with their names on the wire. It may give the `TIMINGS` only when
 * it adds a provider.
 */
const SITE_FIELDS = {
  owner: 'owner',
  openWithinSeconds: 'openWithin',
  downItems: 'downItems',
  driver: 'driver',
} as const;
const TIMINGS = {
  cleaningSeconds: 'cleaningTime',
  reclaimMarginSeconds: 'reclaimMargin',
  confirmWithinSeconds: 'confirmWithin',
  downGraceSeconds: 'downGrace',
} as const;

/** The fields that a request gives, whether it is a PUT or a PATCH. */
export type GivenFields = { readonly [K in keyof Provider]?: unknown };

export function requireWriter(caller: Caller, stored: Provider | undefined): void {
  if (caller.driver === undefined) requireAdmin(caller, 'change providers');
  else if (stored && stored.driver !== caller.driver) {
    throw new Refusal(
      'forbidden',
      `${stored.name} is not a provider of the driver ${caller.driver}; an administrator can set its driver`,
    );
  }
}

function launchesOf({
  failedLaunches,
  quarantine,
}: Provider): Pick<Provider, 'failedLaunches' | 'quarantine'> {
  return { failedLaunches, quarantine };
}

/**
 * Applies an administrator's write. Setting a provider `up` ends its quarantine. A label that they change stops being the driver's. Only the driver can
 * make a provider reachable again.
 */
function byAdministrator(stored: Provider | undefined, wanted: Provider): Provider {
  const keepsDriver = stored?.driver === wanted.driver;
  if (wanted.status === 'unreachable' && stored?.status !== 'unreachable') {
    throw invalid(
      'status',
      'a provider becomes unreachable only when its driver does not answer; set it to down or draining',
    );
  }
  if (wanted.status === 'quarantined' && stored?.status !== 'quarantined') {
    throw invalid(
      'status',
      'a provider is quarantined only when launches fail there; set it to down or draining',
    );
  }
  const keepsQuarantine = keepsDriver && (wanted.status !== 'up' || stored.status === 'up');
  const launches = keepsQuarantine ? launchesOf(stored) : { failedLaunches: [], quarantine: null };
  // A write that repeats the status keeps the draining mark, which shows again when the driver brings the
  // provider up.
  const isStatusKept = stored?.status === wanted.status;
  const driverLabels = keepsDriver
    ? stored.driverLabels.filter((key) => wanted.labels[key] === stored.labels[key])
    : [];
  return withStatusFlags(
    { ...wanted, ...launches, driverLabels },
    {
      isDraining: isStatusKept ? stored.isDraining : wanted.status === 'draining',
      isUnreachable: keepsDriver && stored.isUnreachable,
    },
  );
}

function byDriver(
  driver: string,
  stored: Provider | undefined,
  wanted: Provider,
  given: GivenFields,
): Provider {
  const before = stored ?? {
    ...wanted,
    owner: null,
    openWithinSeconds: 0,
    downItems: {},
    driver,
    labels: {},
  };
  const guarded = { ...SITE_FIELDS, ...TIMINGS };
  const fields = Object.keys(guarded) as (keyof typeof guarded)[];
  const forbiddenField = fields.find(
    (field) => given[field] !== undefined && !isSame(wanted[field], before[field]),
  );
  // A driver may write back the status that it read. That leaves the quarantine as it is, and so does `up`.
  const isSiteStatus =
    given.status === 'draining' ||
    given.status === 'unreachable' ||
    (given.status === 'quarantined' && !stored);
  if (forbiddenField || isSiteStatus) {
    const what = forbiddenField ? guarded[forbiddenField] : `the status ${given.status}`;
    throw new Refusal(
      'forbidden',
      `A driver sets inventory, its own labels, and up or down; leave out ${what}`,
    );
  }
  const others = Object.entries(before.labels).filter(([key]) => !before.driverLabels.includes(key));
  const kept = Object.fromEntries(others);
  const driverLabels = Object.keys(wanted.labels)
    .filter((key) => !Object.hasOwn(kept, key))
    .sort();
  const untouched = Object.fromEntries(fields.map((field) => [field, before[field]]));
  return withStatusFlags(
    { ...wanted, ...untouched, ...launchesOf(before), labels: { ...wanted.labels, ...kept }, driverLabels },
    { isDraining: before.isDraining, isUnreachable: false },
  );
}

/** Returns the provider as a write leaves it. A driver's write does not touch what an administrator set. */
export function asWrittenBy(
  caller: Caller,
  stored: Provider | undefined,
  wanted: Provider,
  given: GivenFields,
): Provider {
  return caller.driver === undefined
    ? byAdministrator(stored, wanted)
    : byDriver(caller.driver, stored, wanted, given);
}
