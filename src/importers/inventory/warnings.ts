// Questions what was read without an error, but is unlikely to be what the file means.

import { GPU } from '../../model/provider.ts';
import { formatAmount, UNIT } from '../../model/values/amounts.ts';
import { groupBy } from '../../model/values/lists.ts';
import { quote } from '../../model/values/quoting.ts';
import type { Entry } from '../entry.ts';
import { bracketedRange } from '../host-ranges.ts';
import type { Problem } from '../problems.ts';
import type { Table } from '../tables/table.ts';
import { readGpus, saysNone } from './cells.ts';
import type { Column } from './columns.ts';
import { isGpuModelHeader } from './headers.ts';
import { targetOf } from './roles.ts';

/** Matches the words of headers whose numbers are not amounts. */
const NOT_AN_AMOUNT =
  /(?:^|_)(?:id|uuid|sn|serial|tag|asset|index|no|rack|row|room|floor|slot|position|u|year|date|version|driver|cuda|os|model|type|gen|generation|[gm]hz|speed|price|cost|port|vlan|ip|weight|priority)(?:_|$)/;
/** Matches the words of headers that give a part of an amount, which must not be suggested as the whole. */
const A_PART =
  /used|usage|free|avail|alloc|load|util|reserved|per|each|vram|gpus?_?(?:mem|ram)|socket|cache|milli/;
const CLASS_WORDS = [
  ['gpu', /gpu|accelerator|card/],
  ['cpu', /cpu|core|thread|proc/],
] as const;
/** Matches a number with any unit, or a count of things such as `2x 960GB` or `gpu:a100:4`. */
const LIKE_AN_AMOUNT =
  /^\d[\d.,' ]*(?:[kmgtp]i?b?|cores?|threads?|[cg]pus?)?$|^\d+ ?[x×*] ?\w|^\w+:(?:[\w.-]+:)?\d+\b(?!:)/i;
const A_GPU = /\b(?:[abhlpv]\d{2,3}s?|gh200|[tl]4|mi\d{2,3}x?|rtx|gtx|tesla|titan|quadro|nvidia|geforce)\b/i;

/** The amounts between which every real host lies, in integer form. */
const PLAUSIBLE = [
  { key: 'cpu', least: 0, most: 4096 * UNIT },
  { key: GPU, least: 0, most: 64 * UNIT },
  { key: 'memory', least: 2 ** 27, most: 2 ** 46 },
  { key: 'disk', least: 2 ** 27, most: 2 ** 53 },
];

function andMore({ length }: readonly unknown[]): string {
  return length > 1 ? ` (and ${length - 1} more)` : '';
}

function columnFor(columns: readonly Column[], target: string): Column | undefined {
  return columns.find(({ role }) => targetOf(role) === target);
}

function* amountsAsLabels(columns: readonly Column[]): Iterable<Problem> {
  for (const { header, role, byHand, cells } of columns) {
    if (role.as !== 'label' || byHand || header.startsWith('labels.')) continue;
    const words = role.key.replace(/[^\p{L}\p{N}]/gu, '_');
    const example = cells.find((cell) => LIKE_AN_AMOUNT.test(`${cell}`));
    if (example === undefined || (NOT_AN_AMOUNT.test(words) && !readGpus(`${example}`))) continue;
    const isGpus = cells.some((cell) => `${cell}`.startsWith('gpu:'));
    const key = isGpus ? GPU : CLASS_WORDS.find(([, pattern]) => pattern.test(words))?.[0];
    const isMissing = key !== undefined && !A_PART.test(words) && !columnFor(columns, key);
    yield {
      column: header,
      message: `${quote(example)} looks like an amount, but is read as a label, which cannot be booked; map the column to a class, or to label if that is right`,
      suggestion: isMissing ? { option: 'map', value: `${header}=${key}` } : undefined,
    };
  }
}

function* doubtfulClasses(columns: readonly Column[]): Iterable<Problem> {
  for (const { header, role, byHand, cells } of columns) {
    if (role.as !== 'class' || byHand) continue;
    if (role.key !== GPU && role.key.includes(GPU) && !columnFor(columns, GPU)) {
      const message = `it is read as a class of its own, which a booking of GPUs does not get; map it to gpu if it counts whole GPUs`;
      yield { column: header, message };
    }
    if (role.key === 'memory' && role.unit === 'MB' && cells.every((cell) => Number(cell) % 1024 === 0)) {
      const message =
        'MB is read as 1,000,000 bytes, but every value is a multiple of 1,024, as MiB would be';
      yield { column: header, message, suggestion: { option: 'map', value: `${header}=memory:MiB` } };
    }
  }
}

function* doubtfulNames(columns: readonly Column[]): Iterable<Problem> {
  const { header, cells, byHand } = columnFor(columns, 'name') as Column;
  const names = cells.map(String);
  if (!byHand && names.every((name) => /^\d+$/.test(name))) {
    const message = `the names, such as ${quote(names[0])}, look like row numbers or counts; if another column has the names, map it to name`;
    yield { column: header, message };
  }
  // Names such as r1-02 and r1-03, which begin alike, are places in a rack and not ranges.
  const ranges = groupBy(names.filter(bracketedRange), (name) => name.replace(/\d+$/, ''));
  const lone = [...ranges.values()].flatMap((alike) => (alike.length === 1 ? alike : []));
  if (lone[0] === undefined) return;
  const message = `${quote(lone[0])}${andMore(lone)} is read as one host; if it is a range, write ${bracketedRange(lone[0])}`;
  yield { column: header, message };
}

function* doubtfulHosts(columns: readonly Column[], hosts: readonly Entry[]): Iterable<Problem> {
  for (const { key, least, most } of PLAUSIBLE) {
    const isOdd = (amount: number): boolean => amount > most || (amount > 0 && amount < least);
    const odd = hosts.filter(({ resources }) => isOdd(resources[key] ?? 0));
    if (!odd[0]) continue;
    const amount = formatAmount(key, odd[0].resources[key] ?? 0);
    yield {
      message: `${quote(odd[0].name)}${andMore(odd)} has ${amount} ${key}, which is unlikely for one host; check the column and its unit`,
    };
  }
  const modelKeys = columns.flatMap(({ role }) =>
    role.as === 'label' && (role.key === GPU || isGpuModelHeader(role.key)) ? role.key : [],
  );
  const namesGpu = ({ labels }: Entry): boolean =>
    A_GPU.test(`${labels.model}`) || modelKeys.some((key) => !saysNone(`${labels[key] ?? ''}`));
  const lacking = hosts.filter((host) => !host.resources[GPU] && namesGpu(host));
  if (lacking[0])
    yield {
      message: `${quote(lacking[0].name)}${andMore(lacking)} has a GPU model, but the file gives it no GPUs; add a column gpus, or map the column that counts them to gpu`,
    };
  const empty = hosts.filter(({ resources }) => !Object.values(resources).some(Boolean));
  if (empty[0] && columns.some(({ role }) => role.as === 'class'))
    yield {
      message: `${quote(empty[0].name)}${andMore(empty)} has no resources; check that its row is a host`,
    };
}

const MOST_WARNINGS = 100;

export function warningsAbout(
  table: Table,
  columns: readonly Column[],
  entries: readonly Entry[],
): Problem[] {
  // A cluster's own list has the hosts' real names.
  const isTyped = /separated|^JSON/.test(table.format);
  return [
    ...doubtfulHosts(
      columns,
      entries.filter(({ kind }) => kind !== 'pool'),
    ),
    ...(isTyped ? doubtfulNames(columns) : []),
    ...doubtfulClasses(columns),
    ...amountsAsLabels(columns),
    ...(table.warnings ?? []),
  ].slice(0, MOST_WARNINGS);
}
