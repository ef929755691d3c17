import type { Lease, Provider } from '../../client/index.ts';
import { groupBy, sumBy } from '../../model/values/lists.ts';
import type { Clock } from '../../terminal/clock.ts';
import { type Column, type Field, fields } from '../../terminal/output.ts';
import { counted, listed } from '../../terminal/text.ts';
import {
  amountIn,
  amountsText,
  amountText,
  cellText,
  classesIn,
  durationText,
  itemsText,
  labelsText,
} from './values.ts';

const NAMES_IN_BRIEF = 4;
const ITEMS_IN_BRIEF = 4;
const ITEMS_IN_DETAIL = 32;

function classesOf(providers: readonly Provider[]): string[] {
  return classesIn(providers.map(({ resources }) => resources));
}

function ownerText({ owned, owner }: Provider): string {
  return owned ? (owner ?? 'another project') : '';
}

export function providerColumns(providers: readonly Provider[]): Column<Provider>[] {
  const classColumn = (name: string): Column<Provider> => ({
    title: name.toUpperCase(),
    align: 'right',
    cell: ({ resources }) => (amountIn(resources, name) ? amountText(name, amountIn(resources, name)) : ''),
  });
  return [
    { title: 'NAME', cell: ({ name }) => name },
    { title: 'KIND', cell: ({ kind }) => kind },
    { title: 'STATUS', cell: ({ status, grace }) => (grace ? `${status} (in grace)` : status) },
    ...classesOf(providers).map(classColumn),
    { title: 'DRIVER', cell: ({ driver }) => driver ?? '', optional: true },
    { title: 'OWNER', cell: ownerText, optional: true },
    { title: 'DOWN', cell: ({ downItems }) => itemsText(downItems, ITEMS_IN_BRIEF), optional: true },
    { title: 'LABELS', cell: ({ labels }) => labelsText(labels), optional: true },
  ];
}

/** Sums the providers up, as in `1,523 hosts, 1 pool: 125,514 cpu, 6,212 gpu`. */
export function providerTotals(providers: readonly Provider[]): string {
  const kinds = [...new Set(providers.map(({ kind }) => kind))]
    .sort()
    .map((kind) => counted(providers.filter((provider) => provider.kind === kind).length, kind));
  const totals = classesOf(providers).map((name) => {
    const total = sumBy(providers, ({ resources }) => amountIn(resources, name));
    return `${amountText(name, total)} ${name}`;
  });
  return [kinds.join(', '), totals.join(', ')].filter(Boolean).join(': ');
}

/** Returns a line for each driver that has unreachable providers. */
export function silentDrivers(providers: readonly Provider[]): string[] {
  const unreachable = providers.filter(({ status }) => status === 'unreachable');
  return Array.from(
    groupBy(unreachable, ({ driver }) => driver),
    ([driver, own]) =>
      `Unreachable until the driver ${driver} answers: ${listed(
        own.map(({ name }) => name),
        NAMES_IN_BRIEF,
      )}.`,
  );
}

function graceText({ grace }: Provider, clock: Clock): string | null {
  return (
    grace &&
    `${grace.reason}; it takes nothing new, and running work stays until ${clock.withZone(grace.until)}`
  );
}

function quarantineText({ quarantine }: Provider, clock: Clock): string | null {
  if (!quarantine) return null;
  const retry = quarantine.retryAt ? `at ${clock.withZone(quarantine.retryAt)}` : 'now';
  return `${quarantine.reason}; one job may try it ${retry}`;
}

/** Returns a line for each of the first few providers that are in their grace or quarantined. */
export function troubleLines(providers: readonly Provider[], clock: Clock): string[] {
  const lines = providers.flatMap((provider) => {
    const text = graceText(provider, clock) ?? quarantineText(provider, clock);
    return text ? `${provider.name}: ${text}.` : [];
  });
  return lines.slice(0, NAMES_IN_BRIEF);
}

export function providerDetails(provider: Provider, clock: Clock): string[] {
  return fields([
    ['Provider', provider.name],
    ['Kind', provider.kind],
    ['Status', provider.status],
    ['In grace', graceText(provider, clock)],
    ['Quarantine', quarantineText(provider, clock)],
    ['Resources', amountsText(provider.resources)],
    ['Items', itemsText(provider.items, ITEMS_IN_DETAIL)],
    ['Down items', itemsText(provider.downItems)],
    ...provider.numa.map((cell, index): Field => [`NUMA cell ${index}`, cellText(cell)]),
    ['Attached to', provider.attachedTo],
    ['Driver', provider.driver],
    ['Confirm within', provider.driver && durationText(provider.confirmWithin)],
    ['Down grace', provider.driver && (durationText(provider.downGrace) || 'none')],
    ['Owner', ownerText(provider)],
    ['Open within', provider.owned ? durationText(provider.openWithin) : null],
    ['Labels', labelsText(provider.labels)],
    ['Cleaning time', durationText(provider.cleaningTime)],
    ['Reclaim margin', durationText(provider.reclaimMargin)],
  ]);
}

/** Returns a field for each failure and each warning of a lease or job. */
export function troubleFields(
  { failures, warnings }: Pick<Lease, 'failures' | 'warnings'>,
  clock: Clock,
): Field[] {
  return [
    ...failures.map(({ provider, message }): Field => ['Failed on', `${provider}: ${message}`]),
    ...warnings.map(
      ({ provider, message, until }): Field => [
        'Warning',
        `${provider}: ${message}${until ? `; work stays there until ${clock.withZone(until)}` : ''}`,
      ],
    ),
  ];
}
