import { CORE_SCHEMA, loadAll, YAMLException } from 'js-yaml';
import { z } from 'zod';
import { clipped, quote } from '../../model/values/quoting.ts';
import { checkCellCount, checkRowCount, ExpansionBudget, IMPORT_BOUNDS } from '../bounds.ts';
import { type NodeProvider, providerOf } from '../kubernetes-node.ts';
import { type Problem, Problems, parseWithSchema, refuse } from '../problems.ts';
import { parseJson } from './parse-json.ts';
import type { Cell, Table } from './table.ts';

const API_VERSION = /\bapiVersion["']?\s*:\s*["']?v1\b/;
const KIND = /\bkind["']?\s*:\s*["']?(?:Node|\w*List)\b/;

const text = z.union([z.string(), z.number(), z.boolean(), z.null()]).transform((value) => `${value ?? ''}`);
const texts = z.record(z.string(), text).optional();
const listSchema = z.object({ items: z.array(z.unknown()) });
const nodeSchema = z.object({
  kind: z.literal('Node', 'only Nodes can be imported').optional(),
  metadata: z.object({ name: text, labels: texts }),
  spec: z.object({ unschedulable: z.boolean().optional() }).optional(),
  status: z
    .object({
      allocatable: texts,
      capacity: texts,
      conditions: z.array(z.object({ type: text, status: z.string() })).optional(),
    })
    .refine((status) => status.allocatable ?? status.capacity, 'it has no allocatable resources'),
});

export function isNodeList(file: string): boolean {
  return API_VERSION.test(file) && KIND.test(file);
}

/**
 * Refuses YAML that is too large with its aliases written out. An alias is cheap to parse, but later steps
 * read all that it stands for.
 */
function withinBounds(documents: unknown[]): unknown[] {
  const budget = new ExpansionBudget('aliases');
  const waiting: object[] = [documents];
  for (let next = waiting.pop(); next; next = waiting.pop()) {
    if (!Array.isArray(next)) budget.spend(Object.keys(next).join('').length);
    for (const value of Object.values(next)) {
      budget.spend(typeof value === 'string' ? value.length + 1 : 1);
      if (typeof value === 'object' && value !== null) waiting.push(value);
    }
  }
  return documents;
}

function documentsIn(file: string): unknown[] {
  if (/^\s*[{[]/.test(file)) return [parseJson(file, 1)].flat();
  try {
    return withinBounds(loadAll(file, null, { schema: CORE_SCHEMA })).filter((document) => document !== null);
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    refuse(
      `this is not valid YAML (${clipped(error.reason)}); check its indentation, or save the list again`,
      error.mark && `line ${error.mark.line + 1}`,
    );
  }
}

/** Says why a node that is not up is not. */
function whyNotUp({ spec, status }: z.output<typeof nodeSchema>): string {
  const ready = status.conditions?.find(({ type }) => type === 'Ready');
  if (!ready) return 'the file gives it no Ready condition; to leave its status alone, ignore this column';
  if (ready.status !== 'True') return `its Ready condition is ${quote(ready.status)}`;
  return spec?.unschedulable ? 'it is cordoned' : 'it takes no new pods';
}

function readNode(item: unknown, place: string, warnings: Problem[]): NodeProvider {
  const node = parseWithSchema(nodeSchema, item, 'save the list with "kubectl get nodes -o json"');
  const provider = providerOf(node);
  const { name, status } = provider;
  if (status !== 'up')
    warnings.push({
      place,
      column: 'status',
      message: `${quote(name)} is ${status}, because ${whyNotUp(node)}`,
    });
  return provider;
}

function cellsOf({ name, status, resources, labels }: NodeProvider): Map<string, Cell> {
  return new Map<string, Cell>([
    ['name', name],
    ['status', status],
    ...Object.entries(resources).map(([key, amount]) => [`resources.${key}`, amount] as const),
    ...Object.entries(labels).map(([key, value]) => [`labels.${key}`, value] as const),
  ]);
}

/** Reads what `kubectl get nodes` prints as JSON or YAML: a list, one node, or several documents. */
export function readNodeList(file: string): Table {
  const items = documentsIn(file.replaceAll('\u00a0', ' ')).flatMap(
    (each) => listSchema.safeParse(each).data?.items ?? [each],
  );
  if (items.length === 0) refuse('this Kubernetes list has no nodes; check the context and the selector');
  checkRowCount(items);
  const problems = new Problems();
  const warnings: Problem[] = [];
  const records = items.map((item, index) => {
    const place = `node ${index + 1}`;
    return { place, cells: problems.attempt({ place }, () => cellsOf(readNode(item, place, warnings))) };
  });
  problems.throwIfAny();
  const headers = [...new Set(records.flatMap(({ cells }) => [...(cells?.keys() ?? [])]))];
  if (headers.length > IMPORT_BOUNDS.columns) {
    refuse(`the nodes have at most ${IMPORT_BOUNDS.columns} different labels and resources; split the list`);
  }
  checkCellCount(records, headers);
  // A node lists all its resources, so a missing class is removed. A missing label is left alone, since an
  // administrator may have set it.
  const missing = (header: string): Cell => (header.startsWith('resources.') ? '' : undefined);
  const rows = records.map(({ place, cells }) => ({
    place,
    cells: headers.map((header) => cells?.get(header) ?? missing(header)),
  }));
  return { format: 'Kubernetes node list', headerPlace: '', headers, rows, skipped: [], warnings };
}
