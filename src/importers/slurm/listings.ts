// Gives sinfo's tables and scontrol's JSON the fields of `scontrol show nodes`, so that all are read alike.
import { BOUNDS } from '../../model/bounds.ts';
import { checkCellCount, checkRowCount } from '../bounds.ts';
import { expandHostRanges } from '../host-ranges.ts';
import { Problems, refuse } from '../problems.ts';
import { parseJson } from '../tables/parse-json.ts';
import type { Row, Table } from '../tables/table.ts';
import type { SlurmFields, SlurmRecord } from './fields.ts';
import { tabulateNodes } from './read-slurm.ts';

/** The field of `scontrol show nodes` for each key of its JSON. */
const JSON_FIELDS = Object.entries({
  cpus: 'cputot',
  effective_cpus: 'cpuefctv',
  real_memory: 'realmemory',
  specialized_memory: 'memspeclimit',
  gres: 'gres',
  features: 'availablefeatures',
  partitions: 'partitions',
  architecture: 'arch',
});

/** Newer versions of Slurm write a number as `{"set": true, "number": 8}`. */
function textOf(value: unknown): string {
  if (Array.isArray(value)) return value.filter((each) => typeof each === 'string').join(',');
  const plain: unknown = typeof value === 'object' && value !== null ? Reflect.get(value, 'number') : value;
  return typeof plain === 'string' || typeof plain === 'number' ? String(plain) : '';
}

function jsonRecord(node: unknown, index: number): SlurmRecord {
  const at = (key: string): string => textOf(Reflect.get(Object(node), key));
  const state = `${at('state')},${at('state_flags')}`.split(',').filter(Boolean).join('+');
  const given = JSON_FIELDS.filter(([key]) => at(key) !== '').map(
    ([key, field]) => [field, at(key)] as const,
  );
  return { name: at('name'), place: `node ${index + 1}`, fields: new Map([...given, ['state', state]]) };
}

/** Reads what `scontrol show nodes --json` prints. Returns undefined for any other JSON. */
export function readSlurmJson(text: string): Table | undefined {
  if (!text.includes('"real_memory"') || !text.includes('"gres"') || !/"nodes"\s*:\s*\[/.test(text))
    return undefined;
  const nodes: unknown = Reflect.get(Object(parseJson(text, 1)), 'nodes');
  if (!Array.isArray(nodes)) return undefined;
  checkRowCount(nodes);
  const records = nodes.map(jsonRecord);
  return tabulateNodes('scontrol show nodes', { records, gresTypes: new Set(), skipped: [] });
}

/** The field of `scontrol show nodes` for each of sinfo's headers. */
const SINFO_FIELDS = new Map(
  Object.entries({
    CPUS: 'cputot',
    MEMORY: 'realmemory',
    GRES: 'gres',
    STATE: 'state',
    AVAIL_FEATURES: 'availablefeatures',
    PARTITION: 'partitions',
  }),
);
const SINFO_NAMES = ['NODELIST', 'HOSTNAMES'];
const LONG_STATES = Object.entries({ DRNG: 'DRAINING', FUTR: 'FUTURE', UNK: 'UNKNOWN', POW_: 'POWER_' });

/** A table that a person made can have the same headers, but has units in its cells. */
function isSinfo({ headers, rows }: Table): boolean {
  const memory = headers.indexOf('MEMORY');
  const isBare = ({ cells }: Row): boolean => /^\d+\+?$/.test(`${cells[memory]}`);
  return (
    SINFO_NAMES.some((name) => headers.includes(name)) &&
    (memory < 0 ? headers.includes('GRES') || headers.includes('TIMELIMIT') : rows.every(isBare))
  );
}

function sinfoFields(headers: readonly string[], { cells }: Row): Map<string, string> {
  const fields = new Map<string, string>();
  for (const [index, header] of headers.entries()) {
    const field = SINFO_FIELDS.get(header);
    if (field) fields.set(field, `${cells[index]}`);
  }
  const state = fields.get('state')?.toUpperCase() ?? '';
  const long = LONG_STATES.find(([short, whole]) => state.startsWith(short) && !state.startsWith(whole));
  if (long) fields.set('state', state.replace(...long));
  // A star marks the default partition.
  return fields.set('partitions', fields.get('partitions')?.replace('*', '') ?? '');
}

/** Returns a record for each node. sinfo repeats a node for each of its partitions. */
function sinfoRecords({ headers, rows }: Table, nameIndex: number): SlurmRecord[] {
  const problems = new Problems();
  const records = new Map<string, SlurmRecord>();
  let namesLeft = 10 * BOUNDS.providersPerRequest;
  for (const row of rows) {
    const { place, cells } = row;
    const list = (): string[] => expandHostRanges(`${cells[nameIndex]}`, BOUNDS.providersPerRequest);
    const names = problems.attempt({ place }, list) ?? [];
    namesLeft -= names.length;
    if (namesLeft < 0) refuse('it lists too many nodes; split the file here', place);
    const fields = sinfoFields(headers, row);
    const joined = new Map<SlurmFields | undefined, SlurmFields>([[undefined, fields]]);
    for (const name of names) {
      const earlier = records.get(name)?.fields;
      const partitions = `${earlier?.get('partitions')},${fields.get('partitions')}`;
      const all = joined.get(earlier) ?? new Map(fields).set('partitions', partitions);
      joined.set(earlier, all);
      records.set(name, { name, place, fields: all });
    }
  }
  problems.throwIfAny();
  return [...records.values()];
}

/** Reads a table that sinfo printed as Slurm means it. Any other table is returned as it is. */
export function asSlurmMeansIt(table: Table): Table {
  if (!isSinfo(table)) return table;
  const { headers, rows, skipped } = table;
  if (!headers.includes('CPUS')) refuse('it has no CPUS column');
  const nameHeader = SINFO_NAMES.find((name) => headers.includes(name)) ?? '';
  const records = sinfoRecords(table, headers.indexOf(nameHeader));
  const nodes = tabulateNodes('sinfo', { records, gresTypes: new Set(), skipped });
  const isOther = (header = ''): boolean =>
    !SINFO_FIELDS.has(header) && ![...SINFO_NAMES, 'NODES'].includes(header);
  const others = headers.filter((header) => isOther(header));
  checkCellCount(records, [...nodes.headers, ...others]);
  const othersByPlace = new Map(
    rows.map(({ place, cells }) => [place, cells.filter((_, at) => isOther(headers[at]))]),
  );
  const spelled = new Map([
    ['NodeName', nameHeader],
    ['RealMemory', 'MEMORY'],
  ]);
  const noGres = { message: 'it has no GRES column, so it gives no GPUs; add %G to the format of sinfo' };
  return {
    ...nodes,
    headers: [...nodes.headers.map((header) => spelled.get(header) ?? header), ...others],
    rows: nodes.rows.map(({ place, cells }) => ({
      place,
      cells: [...cells, ...(othersByPlace.get(place) ?? [])],
    })),
    warnings: headers.includes('GRES') ? [] : [noGres],
  };
}
