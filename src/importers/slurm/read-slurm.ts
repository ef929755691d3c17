import { quote } from '../../model/values/quoting.ts';
import { checkCellCount, checkRowCount, IMPORT_BOUNDS } from '../bounds.ts';
import { type Problem, Problems, refuse } from '../problems.ts';
import type { Cell, SkippedRow, Table } from '../tables/table.ts';
import { type Conf, readConf } from './conf.ts';
import { readNodeListing, type SlurmFields, type SlurmRecord } from './fields.ts';
import { describeNode, type SlurmNode } from './node.ts';

// These patterns avoid the flag m, with which they would start again at each U+2028 inside a line.
const SLURM_LINE =
  /(?:^|\n)[^\S\n]*(?:NodeName|PartitionName|ClusterName|SlurmctldHost|ControlMachine)[^\S\n]*=/i;
/** Matches the fields that only a running cluster knows, and that so tell a listing from a slurm.conf. */
const SHOWN_FIELD = /(?:^|\n)[^#\n]*\s(?:CPUTot|CPUAlloc|AllocMem)=/i;
const CPU_KEYS = [
  'cputot',
  'cpus',
  'procs',
  'sockets',
  'socketsperboard',
  'corespersocket',
  'threadspercore',
];
const LONG_LINE = new RegExp(`^.{${IMPORT_BOUNDS.lineLength + 1}}`, 'm');

export function isSlurm(text: string): boolean {
  return SLURM_LINE.test(text);
}

function cellsOf({ name, status, resources, labels }: SlurmNode): Map<string, Cell> {
  const { cpu, memory, ...generic } = resources;
  return new Map<string, Cell>([
    ['NodeName', name],
    ['State', status === 'drained' ? 'draining' : status],
    ['CPUs', cpu],
    ['RealMemory', memory],
    ...Object.entries(generic).map(([key, amount]) => [`resources.${key}`, amount] as const),
    ...Object.entries(labels).map(([key, value]) => [`labels.${key}`, value] as const),
  ]);
}

/**
 * Returns the cell for a Gres or label that only other nodes have. It means "none", unless the node's Gres
 * could not be read, which leaves it unknown.
 */
function missingCell(header: string, { unreadGres }: SlurmNode): Cell {
  const isOfGres = header.startsWith('resources.') || header === 'labels.gpu_model';
  return header.includes('.') && !(isOfGres && unreadGres) ? '' : undefined;
}

function rowOf(node: SlurmNode, headers: readonly string[]): Cell[] {
  const cells = cellsOf(node);
  return headers.map((header) => cells.get(header) ?? missingCell(header, node));
}

/** Warns of the nodes that have only Slurm's default of one CPU. Their sizes are often in another file. */
function unsizedIn(records: readonly SlurmRecord[]): Problem[] {
  const [first, ...others] = records.filter(({ fields }) => !CPU_KEYS.some((key) => fields.has(key)));
  if (!first) return [];
  const nodes = `${quote(first.name)}${others.length > 0 ? ` and ${others.length} more` : ''}`;
  const message = `the file gives no CPUs for ${nodes}, so each has 1; if a DEFAULT line is in another file, import the output of "scontrol show nodes"`;
  return [{ place: first.place, message }];
}

/** Makes a table with a row for each node. Nodes that share their fields are described only once. */
export function tabulateNodes(format: Table['format'], { records, gresTypes, skipped }: Conf): Table {
  const problems = new Problems();
  const headerSet = new Set<string>();
  const described = new Map<SlurmFields, SlurmNode | undefined>();
  for (const { name, place, fields } of records) {
    if (described.has(fields)) continue;
    const node = problems.attempt({ place }, () => describeNode(name, fields, gresTypes));
    described.set(fields, node);
    for (const header of node ? cellsOf(node).keys() : []) headerSet.add(header);
    if (headerSet.size > IMPORT_BOUNDS.columns)
      refuse(`a file has at most ${IMPORT_BOUNDS.columns} kinds of Gres, features and partitions; split it`);
  }
  problems.throwIfAny();
  const headers = [...headerSet];
  checkCellCount(records, headers);
  const cellsByFields = new Map<SlurmFields, Cell[]>();
  const notes = new Map<string, SkippedRow>();
  const rows = records.map(({ name, place, fields }) => {
    const node = described.get(fields) as SlurmNode;
    const cells = cellsByFields.get(fields) ?? rowOf(node, headers);
    cellsByFields.set(fields, cells);
    const reason = 'only its Gres, which is not name:count or name:type:count';
    if (node.unreadGres) notes.set(place, { place, text: node.unreadGres, reason });
    return { place, cells: cells.with(0, name) };
  });
  const headerPlace = rows[0]?.place ?? '';
  return {
    format,
    headerPlace,
    headers,
    rows,
    skipped: [...skipped, ...notes.values()],
    warnings: unsizedIn(records),
  };
}

/** Reads a slurm.conf, or what `scontrol show nodes` prints, as a table with a row for each node. */
export function readSlurm(text: string): Table {
  checkRowCount(text.split('\n').filter((line) => /^\s*(?:NodeName|Include)/i.test(line)));
  if (LONG_LINE.test(text)) refuse(`a line has at most ${IMPORT_BOUNDS.lineLength} characters; split it`);
  if (SHOWN_FIELD.test(text))
    return tabulateNodes('scontrol show nodes', {
      records: readNodeListing(text),
      gresTypes: new Set(),
      skipped: [],
    });
  const conf = readConf(text);
  if (conf.records.length > 0) return tabulateNodes('slurm.conf', conf);
  const reason = conf.skipped.length > 0 ? ', and an Include is not followed' : '';
  refuse(
    `this slurm.conf has no NodeName lines${reason}; import the file that has them, or the output of "scontrol show nodes"`,
    conf.skipped[0]?.place,
  );
}
