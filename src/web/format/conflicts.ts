// Says what someone else changed in a record while the user had it open.
import type { Job, Lease, Limit, Project, Provider, Series, User } from '../../client/index.ts';
import { isUpcoming } from '../../model/lease-status.ts';
import { amountsText } from './amounts.ts';
import { hoursText, rulesText } from './limits.ts';
import { capitalised, labelsText, listText, rolesText } from './text.ts';
import { durationText } from './time.ts';
import type { Zone } from './zone.ts';

/** The facts of a record in words, by their titles. An empty fact reads as "none". */
export type Summary = Readonly<Record<string, string | null | undefined>>;

export interface ChangedFact {
  readonly title: string;
  readonly from: string;
  readonly to: string;
}

/** A change was not made, because its record is no longer as it was shown. */
export class ConflictError extends Error {
  readonly differences: readonly ChangedFact[];
  /** The record as it is now. */
  readonly current: unknown;

  constructor(differences: readonly ChangedFact[], current: unknown) {
    const facts = differences.map(({ title, from, to }) => ` ${title}: ${from} → ${to}.`);
    super(`It changed meanwhile, so nothing was done.${facts.join('')}`);
    this.differences = differences;
    this.current = current;
  }
}

export function differencesOf(before: Summary, after: Summary): ChangedFact[] {
  return Object.keys({ ...before, ...after })
    .map((title) => ({ title, from: before[title] || 'none', to: after[title] || 'none' }))
    .filter(({ from, to }) => from !== to);
}

export function periodSummary({ start, end }: Pick<Lease, 'start' | 'end'>, zone: Zone): Summary {
  return { Start: zone.dayAndTime(start), End: end && zone.dayAndTime(end) };
}

/** A lease's hosts are left out, because the scheduler may move it at any time. */
export function leaseSummary(lease: Lease, zone: Zone): Summary {
  const { name, status, reservations } = lease;
  return {
    Name: name,
    Holder: lease.user,
    Status: status === 'starting' ? 'active' : status,
    ...periodSummary(lease, zone),
    Copies: reservations.map(({ count }) => count).join(' + '),
    'Handed out to': listText(reservations.flatMap(({ assignTo }) => assignTo ?? [])),
  };
}

export function seriesSummary({ name, user, status, leases }: Series, zone: Zone): Summary {
  const next = leases.find(isUpcoming);
  return {
    Name: name,
    Holder: user,
    Status: status,
    'Next lease': next ? zone.window(next.start, next.end) : null,
  };
}

/** A job's status is left out, because it changes by itself, and the server refuses what no longer applies. */
export function jobSummary({ name, priority }: Job): Summary {
  return { Name: name, Priority: String(priority) };
}

export function userSummary(user: User): Summary {
  const { email, login, disabled } = user;
  return { Email: email, Login: login, Roles: rolesText(user), Status: disabled ? 'disabled' : 'enabled' };
}

export function providerSummary(provider: Provider): Summary {
  const { status, resources, labels, owner, driver, cleaningTime } = provider;
  return {
    Status: status,
    Resources: amountsText(resources),
    Labels: labelsText(labels),

    'Named items': labelsText(provider.items),
    'Broken items': labelsText(provider.downItems),
    'NUMA cells': provider.numa
      .map(({ cpus, memory }) => amountsText({ cpu: cpus.length, memory }))
      .join('; '),
    Owner: owner,
    Driver: driver,
    'Cleaning time': durationText(cleaningTime),
  };
}

export function limitSummary(limit: Limit, zone: Zone): string {
  const { where, perUser, concurrent, budget } = limit;
  const hours = Object.entries(budget?.hours ?? {}).map(([name, amount]) => hoursText(name, amount));
  const sentences = [
    perUser && 'For each person.',
    where && `On ${where}.`,
    rulesText(limit, zone),
    concurrent && `${capitalised(amountsText(concurrent))} at once.`,
    budget && `${listText(hours)} in any ${durationText(budget.per)}.`,
  ];
  return sentences.filter(Boolean).join(' ').slice(0, -1);
}

export function projectSummary({ limits }: Pick<Project, 'limits'>, zone: Zone): Summary {
  return Object.fromEntries(limits.map((limit, index) => [`Limit ${index + 1}`, limitSummary(limit, zone)]));
}
