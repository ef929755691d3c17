// Changes a record only if it is still as the user saw it.
import { useRef } from 'preact/hooks';
import {
  type Job,
  type Lease,
  LeaseholdError,
  type Maintenance,
  type MatchOptions,
  type Project,
  type Provider,
  type Series,
  type SiteLimits,
  type User,
} from '../../client/index.ts';
import { Mistake } from '../format/causes.ts';
import {
  ConflictError,
  differencesOf,
  jobSummary,
  leaseSummary,
  periodSummary,
  projectSummary,
  providerSummary,
  type Summary,
  seriesSummary,
  userSummary,
} from '../format/conflicts.ts';
import { listText } from '../format/text.ts';
import type { Zone } from '../format/zone.ts';
import { client } from './client.ts';
import { currentZone } from './preferences.ts';

/** The most times that one change follows a record to a newer version. */
const MAX_FOLLOWS = 3;

export interface Versioned {
  readonly version: number;
}

/** A kind of record that the page changes. */
export interface Editable<Item extends Versioned> {
  readAgain(shown: Item): Promise<Item>;
  /** Puts into words what the user must not overwrite without seeing it. */
  summary(record: Item, zone: Zone): Summary;
}

export const LEASE: Editable<Lease> = { readAgain: ({ id }) => client.leases.get(id), summary: leaseSummary };
export const SERIES: Editable<Series> = {
  readAgain: ({ id }) => client.series.get(id),
  summary: seriesSummary,
};
export const JOB: Editable<Job> = { readAgain: ({ id }) => client.jobs.get(id), summary: jobSummary };
export const USER: Editable<User> = { readAgain: ({ name }) => client.users.get(name), summary: userSummary };
export const PROVIDER: Editable<Provider> = {
  readAgain: ({ name }) => client.providers.get(name),
  summary: providerSummary,
};
export const PROJECT: Editable<Project> = {
  readAgain: ({ name }) => client.projects.get(name),
  summary: projectSummary,
};

export const SITE_LIMITS: Editable<SiteLimits> = {
  readAgain: () => client.siteLimits.get(),
  summary: projectSummary,
};

export const MAINTENANCE: Editable<Maintenance> = {
  readAgain: ({ id }) => client.maintenance.get(id),
  summary: (window, zone) => ({ ...periodSummary(window, zone), Hosts: listText(window.providers, 5) }),
};

/** Makes the request. `match` has the version of `shown`, and must be passed to the client. */
type Send<Item, Reply> = (match: MatchOptions, shown: Item) => Promise<Reply>;

export type Edit<Item> = <Reply>(send: Send<Item, Reply>) => Promise<Reply>;

/** Tells whether a write was refused because someone else changed the record first. */
export function isVersionMismatch(error: unknown): boolean {
  return error instanceof LeaseholdError && error.code === 'version-mismatch';
}

/**
 * Sends a change with the version that was shown. If the record's summary has changed since, it throws a
 * `ConflictError`. A newer version with the same summary, such as a lease that only moved, is no conflict.
 */
export async function editShown<Item extends Versioned, Reply>(
  kind: Editable<Item>,
  record: Item,
  send: Send<Item, Reply>,
): Promise<Reply> {
  for (let [shown, follows] = [record, 0]; ; follows++) {
    try {
      return await send({ ifMatch: shown.version }, shown);
    } catch (error) {
      if (!isVersionMismatch(error)) throw error;
      const current = await kind.readAgain(shown);
      const zone = currentZone.value;
      const differences = differencesOf(kind.summary(shown, zone), kind.summary(current, zone));
      if (differences.length > 0 || follows === MAX_FOLLOWS) throw new ConflictError(differences, current);
      shown = current;
    }
  }
}

/**
 * Returns `editShown` for a dialog. It keeps the record as it was when the dialog opened. Once a conflict has
 * shown the user the newer record, the next attempt changes that one. A form that also adds records has no
 * record then, and must not call it.
 */
export function useEdit<Item extends Versioned>(kind: Editable<Item>, record: Item | undefined): Edit<Item> {
  const shown = useRef(record);
  return (send) =>
    editShown(kind, shown.current as Item, send).catch((error: unknown) => {
      if (error instanceof ConflictError) shown.current = error.current as Item;
      throw error;
    });
}

/** Adds a named record with a PUT, which would otherwise silently replace one of that name. */
export async function addNamed(name: string, put: (match: MatchOptions) => Promise<unknown>): Promise<void> {
  if (name === '') throw new Mistake('name', 'Give it a name');
  await put({ ifMatch: 0 }).catch((error: unknown) => {
    throw isVersionMismatch(error) ? new Mistake('name', `The name ${name} is taken. Choose another`) : error;
  });
}
