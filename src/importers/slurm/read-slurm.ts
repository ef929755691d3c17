import { groupBy } from '../../model/values/lists.ts';
import { checkCellCount, checkRowCount, IMPORT_BOUNDS } from '../bounds.ts';
import { Problems, refuse } from '../problems.ts';
import type { Cell, SkippedRow, Table } from '../tables/table.ts';
import { type Conf, readConf } from './conf.ts';
import { readNodeListing } from './fields.ts';
import { describeNode, type SlurmNode } from './node.ts';

// These patterns avoid the flag m, with which they would start again at each U+2028 inside a line.
const SLURM_LINE =
  /(?:^|\n)[^\S\n]*(?:NodeName|PartitionName|ClusterName|SlurmctldHost|ControlMachine)[^\S\n]*=/i;
/** Matches the fields that only a running cluster knows, and that so tell a listing from a slurm.conf. */
const SHOWN_FIELD = /(?:^|\n)[^#\n]*\s(?:CPUTot|CPUAlloc|AllocMem)=/i;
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

function tabulate(format: Table['format'], { records, gresTypes, skipped }: Conf): Table {
  const problems = new Problems();
  const nodes = [...groupBy(records, ({ place }) => place)].flatMap(([place, alike]) => {
    const described = problems.attempt({ place }, () =>
      alike.map(({ name, fields }) => describeNode(name, fields, gresTypes)),
    );
    return (described ?? []).map((node) => ({ place, node, cells: cellsOf(node) }));
  });
  problems.throwIfAny();
  const headers = [...new Set(nodes.flatMap(({ cells }) => [...cells.keys()]))];
  if (headers.length > IMPORT_BOUNDS.columns)
    refuse(`a file has at most ${IMPORT_BOUNDS.columns} kinds of Gres, features and partitions; split it`);
  checkCellCount(nodes, headers);
  const unread = new Map(nodes.map(({ place, node }) => [place, node.unreadGres]));
  const notes = [...unread].flatMap(([place, text]): SkippedRow[] =>
    text ? [{ place, text, reason: 'only its Gres, which is not name:count or name:type:count' }] : [],
  );
  const rows = nodes.map(({ place, node, cells }) => ({
    place,
    cells: headers.map((header) => cells.get(header) ?? missingCell(header, node)),
  }));
  return { format, headerPlace: rows[0]?.place ?? '', headers, rows, skipped: [...skipped, ...notes] };
}

/** Reads a slurm.conf, or what `scontrol show nodes` prints, as a table with a row for each node. */
export function readSlurm(text: string): Table {
  checkRowCount(text.split('\n').filter((line) => /^\s*(?:NodeName|Include)/i.test(line)));
  if (LONG_LINE.test(text)) refuse(`a line has at most ${IMPORT_BOUNDS.lineLength} characters; split it`);
  if (SHOWN_FIELD.test(text))
    return tabulate('scontrol show nodes', {
      records: readNodeListing(text),
      gresTypes: new Set(),
      skipped: [],
    });
  const conf = readConf(text);
  if (conf.records.length > 0) return tabulate('slurm.conf', conf);
  const reason = conf.skipped.length > 0 ? ', and an Include is not followed' : '';
  refuse(
    `this slurm.conf has no NodeName lines${reason}; import the file that has them, or the output of "scontrol show nodes"`,
    conf.skipped[0]?.place,
  );
}
