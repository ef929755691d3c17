import { BOUNDS } from '../../model/bounds.ts';
import { IMPORT_BOUNDS } from '../bounds.ts';
import { expandHostRanges } from '../host-ranges.ts';
import { Problems, refuse } from '../problems.ts';
import type { SkippedRow } from '../tables/table.ts';
import { type SlurmFields, type SlurmRecord, textAt } from './fields.ts';
import { featuresOf } from './node.ts';
import { fieldsOf, statementsIn } from './statements.ts';

const MOST_NODES = BOUNDS.providersPerRequest;

export interface Conf {
  readonly records: readonly SlurmRecord[];
  readonly gresTypes: readonly string[];
  readonly skipped: readonly SkippedRow[];
}

type Node = SlurmRecord & { readonly fields: Map<string, string> };

/** A `DEFAULT` line adds to the defaults of the lines of its kind below it. */
function withDefaults(lines: readonly SlurmRecord[]): SlurmRecord[] {
  let defaults: SlurmFields = new Map();
  return lines.flatMap((line) => {
    const fields = new Map([...defaults, ...line.fields]);
    if (line.name.toUpperCase() !== 'DEFAULT') return { ...line, fields };
    defaults = fields;
    return [];
  });
}

function nodesOf(lines: readonly SlurmRecord[], problems: Problems): Node[] {
  const nodes: Node[] = [];
  for (const { name: list, place, fields } of lines) {
    const names = problems.attempt({ place }, () => expandHostRanges(list, MOST_NODES)) ?? [];
    if (nodes.length + names.length > MOST_NODES)
      refuse(`one import has at most ${MOST_NODES} providers; split the file here`, place);
    for (const name of names) nodes.push({ name, place, fields: new Map(fields) });
  }
  return nodes;
}

/** The nodes that a list names: `ALL`, ranges, and node sets, which choose by name or by feature. */
function membersOf(list: string | undefined, nodes: readonly Node[], sets: readonly SlurmRecord[]): Node[] {
  if (list?.toUpperCase() === 'ALL') return [...nodes];
  const names = new Set(list ? expandHostRanges(list, MOST_NODES) : []);
  const features = new Set<string>();
  for (const { fields } of sets.filter(({ name }) => names.has(name))) {
    for (const { name } of membersOf(textAt(fields, 'Nodes'), nodes, [])) names.add(name);
    for (const feature of featuresOf(fields)) features.add(feature);
  }
  const hasFeature = ({ fields }: Node): boolean => featuresOf(fields).some((each) => features.has(each));
  return nodes.filter((node) => names.has(node.name) || (features.size > 0 && hasFeature(node)));
}

/** Reads the nodes of a slurm.conf, each with the fields that `scontrol` would show of it. */
export function readConf(text: string): Conf {
  const problems = new Problems();
  const statements = statementsIn(text);
  const linesOf = (kind: string, most: number = IMPORT_BOUNDS.columns): SlurmRecord[] =>
    statements
      .filter(({ keyword }) => keyword === kind.toLowerCase())
      .flatMap((statement, index) => {
        const { place, keyword } = statement;
        if (index >= most) refuse(`a file has at most ${most} ${kind} lines; split it here`, place);
        const fields = problems.attempt({ place }, () => fieldsOf(statement));
        return fields ? { name: fields.get(keyword) ?? '', place, fields } : [];
      });
  const nodes = nodesOf(withDefaults(linesOf('NodeName', MOST_NODES)), problems);
  const sets = linesOf('NodeSet');
  const members = (place: string, list: string | undefined): Node[] =>
    problems.attempt({ place }, () => membersOf(list, nodes, sets)) ?? [];
  for (const { name, place, fields } of withDefaults(linesOf('PartitionName'))) {
    for (const node of members(place, textAt(fields, 'Nodes')))
      node.fields.set('partitions', `${node.fields.get('partitions') ?? ''},${name}`);
  }
  for (const { name, place, fields } of linesOf('DownNodes')) {
    for (const node of members(place, name)) node.fields.set('state', textAt(fields, 'State') ?? 'DOWN');
  }
  const gresTypes = linesOf('GresTypes').flatMap(({ name }) => name.toLowerCase().split(','));
  problems.throwIfAny();
  const skipped = statements
    .filter(({ keyword }) => keyword === 'include')
    .map(({ place, text }): SkippedRow => ({ place, text, reason: 'an Include is not followed' }));
  return { records: nodes, gresTypes, skipped };
}
