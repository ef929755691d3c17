import { isEmpty, type Table } from '../tables/table.ts';
import { amountUnit, durationUnit, labelRole, type Role } from './roles.ts';

/**
 * The headers that can mean a provider's name, most certain first. For example, `sn` is a serial number if
 * there is also a `hostname`.
 */
const NAMES = [
  /^(?:(?:host|node|server|machine|provider|computer)?names?|hosts?|nodes?|(?:host|node)list|provider)$/,
  /^(?:fqdn|servers?|machines?|computer|(?:host|node|machine|server)id)$/,
  /^(?:hypervisor|compute|instance|device|system|short|dns|vm)(?:host|node)?name$|^hypervisor$/,
  /^sn$/,
  /^id$/,
];

const BEFORE = '(?:total|installed|physical|logical|numberof|numof|noof|of|num|nb|nr|n)?';
const AFTER =
  '(?:count|cnt|total|size|capacity|qty|quantity|amount|number|num|installed|per(?:node|host|server)){0,3}(?:in)?(.*)';
const CLASSES = Object.entries({
  cpu: 'cpucores?|processorcores?|v?cpus?|v?cores?|processors|procs',
  memory: '(?:main|system)?memory|mem|ram',
  gpu: 'nvidiacomgpu|gpus?|graphicscards?',
  disk: '(?:local)?disk(?:space)?',
  storage: 'storage',
}).map(([key, words]) => ({ key, pattern: new RegExp(`^${BEFORE}(?:${words})${AFTER}$`) }));

const FIXED = new Map<string, Role>([
  ['kind', { as: 'kind' }],
  ['status', { as: 'status' }],
  ['state', { as: 'status' }],
  ['millicpu', { as: 'class', key: 'cpu', unit: 'm' }],
  ['millicores', { as: 'class', key: 'cpu', unit: 'm' }],
  ['realmemory', { as: 'class', key: 'memory', unit: 'MiB' }],
]);

/** Matches a prefix that only groups a record's fields, so that `hardware.cpus` means `cpus`. */
const GROUP = /^(?:hardware|hw|specs?|capacity)\./i;

function normalise(header: string): string {
  return header
    .replace(GROUP, '')
    .toLowerCase()
    .replace(/[^\p{L}\p{N}%]/gu, '');
}

function classRole(word: string): Role | undefined {
  for (const { key, pattern } of CLASSES) {
    const rest = pattern.exec(word)?.[1];
    const unit = rest ? amountUnit(key, rest) : undefined;
    if (rest === '' || unit !== undefined) return { as: 'class', key, unit };
  }
  return undefined;
}

function durationRole(word: string): Role | undefined {
  const [, field, rest = ''] = /^(cleaning|reclaimmargin)(?:time)?(?:in)?(.*)$/.exec(word) ?? [];
  const unit = durationUnit(rest);
  if (field === undefined || (rest !== '' && unit === undefined)) return undefined;
  return { as: field === 'cleaning' ? 'cleaningTime' : 'reclaimMargin', unit };
}

/**
 * Returns the role of a field of the API's own listing. Its key is kept as it is, so that a listing reads
 * back unchanged.
 */
function nestedRole(header: string): Role | undefined {
  if (
    header === 'numa' ||
    header === 'attachedTo' ||
    header === 'openWithin' ||
    header === 'confirmWithin' ||
    header === 'downGrace'
  )
    return { as: header };
  const [, field, key = ''] = /^(resources|labels|items|downItems)\.(.+)$/.exec(header) ?? [];
  if (field === 'items' || field === 'downItems') return { as: field, key };
  return field === undefined ? undefined : { as: field === 'labels' ? 'label' : 'class', key };
}

/** Ranks a header as the provider's name: 0 is the most certain, and -1 means that it is not a name. */
export function nameRank(header: string): number {
  const word = normalise(header);
  return NAMES.findIndex((pattern) => pattern.test(word));
}

/** Guesses a column's role from its header alone. */
export function guessRole(header: string): Role {
  if (nameRank(header) >= 0) return { as: 'name' };
  const word = normalise(header);
  return nestedRole(header) ?? FIXED.get(word) ?? classRole(word) ?? durationRole(word) ?? labelRole(header);
}

/** Says whether a header names the model of a host's GPUs, as `GPU type` does. */
export function isGpuModelHeader(header: string): boolean {
  return /^(?:gpus?|accelerators?|graphicscards?)(?:model|type|product|name|kind)s?$/.test(normalise(header));
}

export function isKnownHeader(header: string): boolean {
  return guessRole(header).as !== 'label';
}

function isUnitOf(header: string, text: string): boolean {
  const role = guessRole(header);
  const unit = role.as === 'class' ? amountUnit(role.key, text) : undefined;
  return role.as === 'class' && unit !== undefined && (role.unit ?? unit) === unit;
}

/** Moves a row of units under the header, such as `, cores, GiB`, into the headers that lack theirs. */
export function foldUnitRow(table: Table): Table {
  const [first, ...rows] = table.rows;
  if (!first || table.format.startsWith('JSON')) return table;
  const units = first.cells.map((cell) => (isEmpty(cell) ? '' : String(cell).replace(/^[([-]|[)\]]$/g, '')));
  const fits = table.headers.map((header, index) => isUnitOf(header, units[index] ?? ''));
  const isData = (header: string, index: number): boolean =>
    units[index] !== '' && !fits[index] && guessRole(header).as !== 'label';
  if (!fits.includes(true) || table.headers.some(isData)) return table;
  const headers = table.headers.map((header, index) => {
    const role = guessRole(header);
    return fits[index] && role.as === 'class' && role.unit === undefined
      ? `${header} (${units[index]})`
      : header;
  });
  return { ...table, headers, rows };
}
