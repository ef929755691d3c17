// Reads what a row of a trace asks for: hosts, amounts of each class, and a selector.

import { readGpus } from '../../importers/inventory/cells.ts';
import type { Headers } from '../../importers/tables/columns.ts';
import type { Row } from '../../importers/tables/table.ts';
import type { Demand } from '../../model/allocation.ts';
import { GPU } from '../../model/provider.ts';
import { ParseError } from '../../model/refusal.ts';
import { isByteClass, UNIT } from '../../model/values/amounts.ts';
import { quote } from '../../model/values/quoting.ts';
import { parseSelector, quoteValue } from '../../model/values/selectors.ts';
import { type Notation, readBytes, readCount, readNumber } from './cells.ts';
import type { Sheet } from './sheet.ts';
import type { Supply } from './supply.ts';

export const DEMAND_HEADERS = {
  hosts: ['hosts', 'nodes', 'node count', 'node_cnt', 'NNodes', 'host count', 'count'],
  cores: ['cores', 'cpus', 'cpu', 'NCPUS', 'AllocCPUS', 'CpusProvisioned', 'RequestCpus'],
  gpus: [
    'gpus',
    'gpu',
    'gpu count',
    'num gpus',
    'gpu num',
    'ngpus',
    'GpusProvisioned',
    'RequestGpus',
    'gres',
  ],
  model: ['model', 'gpu model', 'gpu type'],
  memory: ['memory', 'mem', 'ReqMem'],
  memoryGiB: ['memory_GiB', 'memory GB', 'mem GiB', 'mem GB'],
  memoryMiB: ['memory_MiB', 'memory MB', 'mem MiB', 'mem MB', 'MemoryProvisioned', 'RequestMemory'],
  resources: ['resources', 'AllocTRES', 'ReqTRES', 'TRES'],
  where: ['where', 'selector'],
  nodeType: ['node_type'],
} as const;

type DemandKey = keyof typeof DEMAND_HEADERS;
type DemandSheet = Pick<Sheet<DemandKey>, 'has' | 'text' | 'value' | 'leaveOut' | 'require'>;

/** What a row asks for in all, over all of its hosts. */
interface Totals {
  hosts: number | null;
  model: string | null;
  readonly amounts: Map<string, number>;
}

const MEMORY_UNITS = { memory: null, memoryGiB: 2 ** 30, memoryMiB: 2 ** 20 } as const;
const MEMORY_KEYS = Object.keys(MEMORY_UNITS) as (keyof typeof MEMORY_UNITS)[];
/** Slurm accounts for these beside the resources. */
const NOT_RESOURCES = /^(?:billing|energy|pages|vmem|gpumem|gpuutil|fs\/.*)$/;
const LIST_ENTRY = /^(?:gres\/|license\/)?([^=:]+)(?::([^=]+))?=(.+)$/;

/** Returns the headers without the columns that mean nothing on these hosts, so that those are not even read. */
export function headersFor<Key extends string>(
  known: Headers<Key | DemandKey>,
  supply: Supply,
): Headers<Key | DemandKey> {
  const isPlain = supply.labelKeys.size === 0 && supply.classes.every((name) => name === 'cpu');
  const unused: DemandKey[] = [
    ...(isPlain ? (['resources', 'where'] as const) : []),
    ...(supply.has(GPU) ? [] : (['gpus'] as const)),
    ...(supply.modelKey === undefined ? (['model'] as const) : []),
    ...(supply.has('memory') ? [] : MEMORY_KEYS),
    ...(supply.labelKeys.has('node_type') ? [] : (['nodeType'] as const)),
  ];
  return { ...known, ...Object.fromEntries(unused.map((key) => [key, []])) };
}

export function requireSize(sheet: DemandSheet, noun: string, supply: Supply): void {
  if (sheet.has('resources')) return;
  if (supply.has(GPU)) sheet.require(`the size of a ${noun}`, 'hosts', 'cores', 'gpus');
  else sheet.require(`the size of a ${noun} on hosts that have no GPUs`, 'hosts', 'cores');
}

/** Reads `cpu=8,fpga=2`, or Slurm's `billing=8,cpu=8,gres/gpu:a100=4,mem=64G,node=1`. */
function readList(text: string, notation: Notation): Totals {
  const totals: Totals = { hosts: null, model: null, amounts: new Map() };
  const typed = new Map<string, number>();
  for (const entry of text.split(/[,;]/)) {
    const [, key, type, amount] = LIST_ENTRY.exec(entry.trim())?.map((part) => part?.trim()) ?? [];
    if (key === undefined || amount === undefined)
      throw new ParseError(`${quote(entry)} is not a class with an amount; write it like cpu=8,gpu=2`);
    const name = key.toLowerCase().replace(/^mem$/, 'memory');
    if (name === 'node') totals.hosts = readCount(amount, notation);
    if (name === 'node' || NOT_RESOURCES.test(name)) continue;
    const value = isByteClass(name)
      ? readBytes(amount, notation, 2 ** 20)
      : readNumber(amount, notation) * UNIT;
    if (type === undefined) totals.amounts.set(name, value ?? 0);
    else typed.set(name, (typed.get(name) ?? 0) + (value ?? 0));
    if (type !== undefined && name === GPU) totals.model = totals.model === null ? type : '';
  }
  // Slurm lists each type beside the total of its class.
  for (const [name, amount] of typed) if (!totals.amounts.has(name)) totals.amounts.set(name, amount);
  return totals;
}

function readGpuCell(text: string, notation: Notation): { count: number; model: string } {
  return readGpus(text) ?? { count: readNumber(text, notation), model: '' };
}

function memoryOf(sheet: DemandSheet, row: Row, copies: number, cores: number): number | null {
  const key = MEMORY_KEYS.find((each) => sheet.text(row, each) !== null);
  if (key === undefined) return null;
  return sheet.value(row, key, (text, notation) => {
    // Slurm's ReqMem may be for each node, as in 64Gn, or for each core, as in 4000Mc.
    const [, amount = text, per] = /^(.*\d[KMGT]?)([nc?])$/.exec(text) ?? [];
    const bytes = readBytes(amount, notation, MEMORY_UNITS[key]);
    if (bytes === null)
      sheet.leaveOut('memory with no unit; give one with --map COLUMN=memory_GiB or memory_MiB');
    return bytes && bytes * (per === 'n' ? copies : per === 'c' ? cores : 1);
  });
}

/** A column of its own comes before the same class in a list of resources. */
function totalsOf(sheet: DemandSheet, row: Row): Totals {
  const listed = sheet.value(row, 'resources', readList);
  const amounts = listed?.amounts ?? new Map<string, number>();
  const hosts = sheet.value(row, 'hosts', readCount) ?? listed?.hosts ?? null;
  const cores = sheet.value(row, 'cores', readCount);
  const gpus = sheet.value(row, 'gpus', readGpuCell);
  if (cores !== null) amounts.set('cpu', cores * UNIT);
  if (gpus !== null) amounts.set(GPU, gpus.count * UNIT);
  const memory = memoryOf(sheet, row, hosts || 1, (amounts.get('cpu') ?? UNIT) / UNIT);
  if (memory !== null) amounts.set('memory', memory);
  return { hosts, amounts, model: sheet.text(row, 'model') || gpus?.model || listed?.model || null };
}

function selectorOf(sheet: DemandSheet, row: Row, model: string | null, supply: Supply): string {
  const { modelKey } = supply;
  const nodeType = sheet.text(row, 'nodeType');
  if (model !== null && modelKey === undefined)
    sheet.leaveOut('GPU models, since no host has a label for one');
  return [
    sheet.value(row, 'where', (text) => parseSelector(text) && text),
    nodeType !== null && `node_type=${quoteValue(nodeType)}`,
    model !== null && modelKey && (supply.modelSelector(model) ?? `${modelKey}=${quoteValue(model)}`),
  ]
    .filter(Boolean)
    .join(',');
}

/** Returns one copy's part of a total. It is rounded up to whole units, unless the total is less than one. */
function shareOf(className: string, total: number, copies: number): number {
  const step = isByteClass(className) || total < UNIT ? 1 : UNIT;
  return Math.ceil(total / copies / step) * step;
}

/**
 * Returns a row's demand, or null if it has no size. The amounts are totals, spread evenly over the hosts. Hosts
 * with no amounts, or only memory, are whole. GPUs with no cores bring their share of the host, as in `book`.
 */
export function demandOf(sheet: DemandSheet, row: Row, supply: Supply): Demand | null {
  const { hosts, amounts, model } = totalsOf(sheet, row);
  const lacksHosts = hosts === null && sheet.has('hosts') && !amounts.get(GPU);
  if (hosts === 0 || lacksHosts || amounts.get('cpu') === 0) return null;
  const count = hosts ?? 1;
  const asked = [...amounts].filter(([name, amount]) => {
    if (amount > 0 && !supply.has(name)) sheet.leaveOut(`${quote(name)}, which no host has`);
    return amount > 0 && supply.has(name);
  });
  const where = selectorOf(sheet, row, amounts.get(GPU) === 0 ? null : model, supply);
  const place = { count, ...(where !== '' && { where }) };
  if (asked.every(([name]) => name === 'memory')) return hosts === null ? null : place;
  const resources = Object.fromEntries(asked.map(([name, total]) => [name, shareOf(name, total, count)]));
  return { ...place, resources, ...(GPU in resources && !('cpu' in resources) && { proportional: true }) };
}
