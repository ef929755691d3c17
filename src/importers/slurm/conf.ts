import { BOUNDS } from '../../model/bounds.ts';
import { ParseError } from '../../model/refusal.ts';
import { groupBy, sumBy } from '../../model/values/lists.ts';
import { quote } from '../../model/values/quoting.ts';
import { ExpansionBudget, IMPORT_BOUNDS } from '../bounds.ts';
import { expandHostRanges } from '../host-ranges.ts';
import { Problems, refuse } from '../problems.ts';
import type { SkippedRow } from '../tables/table.ts';
import { pairsIn, type SlurmFields, type SlurmRecord, textAt } from './fields.ts';
import { featuresOf } from './node.ts';

const MOST_NODES = BOUNDS.providersPerRequest;

export interface Conf {
  readonly records: readonly SlurmRecord[];
  readonly gresTypes: ReadonlySet<string>;
  readonly skipped: readonly SkippedRow[];
}

/** The nodes of one line share its fields. What later lines say of a node is kept beside them. */
interface Node extends SlurmRecord {
  partitions: string;
  state?: string;
}

/** Returns the length of a line's settings, not counting its list of nodes. */
function lengthOf(fields: SlurmFields): number {
  return sumBy(fields, ([key, value]) => (key === 'nodename' ? 0 : key.length + value.length + 2));
}

/** Applies the `DEFAULT` lines. Each adds to the defaults of the later lines of its kind. */
function withDefaults(lines: readonly SlurmRecord[], budget: ExpansionBudget): SlurmRecord[] {
  let defaults: SlurmFields = new Map();
  return lines.flatMap((line) => {
    budget.spend(lengthOf(defaults), line.place);
    const fields = new Map([...defaults, ...line.fields]);
    if (line.name.toUpperCase() !== 'DEFAULT') return { ...line, fields };
    defaults = fields;
    return [];
  });
}

function nodesOf(lines: readonly SlurmRecord[], problems: Problems, budget: ExpansionBudget): Node[] {
  const nodes: Node[] = [];
  for (const { name: list, place, fields } of lines) {
    const names = problems.attempt({ place }, () => expandHostRanges(list, MOST_NODES)) ?? [];
    if (nodes.length + names.length > MOST_NODES)
      refuse(`one import has at most ${MOST_NODES} providers; split the file here`, place);
    budget.spend(names.length * lengthOf(fields), place);
    for (const name of names) nodes.push({ name, place, fields, partitions: '' });
  }
  return nodes;
}

/** Gives each node its whole fields. Nodes that are alike get the same map, so that it is read only once. */
function recordsOf(nodes: readonly Node[]): SlurmRecord[] {
  const shared = new Map<string, SlurmFields>();
  return nodes.map(({ name, place, fields: own, partitions, state = own.get('state') ?? '' }) => {
    const key = `${place} ${state} ${partitions}`;
    const fields = shared.get(key) ?? new Map([...own, ['partitions', partitions], ['state', state]]);
    shared.set(key, fields);
    return { name, place, fields };
  });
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
  const budget = new ExpansionBudget('ranges, defaults and sets');
  const nodes = nodesOf(withDefaults(linesOf('NodeName', MOST_NODES), budget), problems, budget);
  const membersOf = memberFinder(nodes, linesOf('NodeSet'), budget);
  /** Returns the nodes in a list, and charges the budget for writing `mark` on each of them. */
  const marked = (place: string, list: string | undefined, mark: string): Node[] => {
    const members = problems.attempt({ place }, () => membersOf(list, place)) ?? [];
    budget.spend(members.length * mark.length, place);
    return members;
  };
  for (const { name, place, fields } of withDefaults(linesOf('PartitionName'), budget)) {
    for (const node of marked(place, textAt(fields, 'Nodes'), name)) node.partitions += `,${name}`;
  }
  for (const { name, place, fields } of linesOf('DownNodes')) {
    const state = textAt(fields, 'State') ?? 'DOWN';
    for (const node of marked(place, name, state)) node.state = state;
  }
  const gresTypes = new Set(linesOf('GresTypes').flatMap(({ name }) => name.toLowerCase().split(',')));
  problems.throwIfAny();
  const skipped = statements
    .filter(({ keyword }) => keyword === 'include')
    .map(({ place, text }): SkippedRow => ({ place, text, reason: 'an Include is not followed' }));
  return { records: recordsOf(nodes), gresTypes, skipped };
}

const COMMENT = /(?<!\\)#.*/;
/** Slurm allows space on both sides of `=`. */
const SPACE_AFTER_EQUALS = /=\s+(?![\w/]+\s*=)(?=\S)/g;
const QUOTED = /"[^"]*"/g;

/** A line of slurm.conf, without its comment and with the lines that continue it. */
interface Statement {
  readonly place: string;
  /** Its first word, in lower case. */
  readonly keyword: string;
  readonly text: string;
}

function statementsIn(conf: string): Statement[] {
  const statements: Statement[] = [];
  let [place, text] = ['', ''];
  for (const [index, line] of `${conf}\n`.split('\n').entries()) {
    if (line === '' && text === '') continue;
    const content = line.replace(COMMENT, '').trimEnd();
    if (text === '') place = `line ${index + 1}`;
    text += content.replace(/\\$/, '');
    if (content.endsWith('\\')) continue;
    const keyword = /\w+/.exec(text)?.[0].toLowerCase();
    if (keyword) statements.push({ place, keyword, text: text.trim().replace(/\s+/g, ' ') });
    text = '';
  }
  return statements;
}

/** Bounds a list of features before ranges and defaults multiply it. */
function withDistinctFeatures([key, value]: [string, string]): [string, string] {
  if (!/^(?:available)?features?$/.test(key)) return [key, value];
  const features = [...new Set(value.split(','))];
  if (features.length <= IMPORT_BOUNDS.columns) return [key, features.join(',')];
  throw new ParseError(`a line has at most ${IMPORT_BOUNDS.columns} features; remove some`);
}

/**
 * Returns a statement's settings. A stray word is refused, since `Gres=gpu:2, fpga:1` would otherwise lose
 * its second half.
 */
function fieldsOf({ text }: Statement): SlurmFields {
  const joined = text.replace(SPACE_AFTER_EQUALS, '=').replaceAll(' =', '=');
  const words = joined.replace(QUOTED, '').split(' ');
  const stray = words.find((word) => !/^[\w/]+=[^"]*$/.test(word));
  if (stray === undefined) return new Map(pairsIn(joined).map(withDistinctFeatures));
  throw new ParseError(`${quote(stray)} is not a setting; write Key=value, with no space in the value`);
}

/**
 * Returns a function that finds the nodes in a list. A list may contain `ALL`, ranges and node sets, and a
 * set chooses by name or by feature.
 */
function memberFinder<Node extends SlurmRecord>(
  nodes: readonly Node[],
  sets: readonly SlurmRecord[],
  budget: ExpansionBudget,
): (list: string | undefined, place: string) => Node[] {
  const lines = sets.length === 0 ? [] : [...groupBy(nodes, ({ fields }) => fields)];
  const wanted = new Set(sets.flatMap(({ fields }) => featuresOf(fields)));
  const marks = lines.flatMap(([fields, alike]) =>
    featuresOf(fields).flatMap((feature) => (wanted.has(feature) ? { feature, alike } : [])),
  );
  const byFeature = groupBy(marks, ({ feature }) => feature);

  function charged(names: readonly string[], place: string): readonly string[] {
    budget.spend(
      sumBy(names, ({ length }) => length + 1),
      place,
    );
    return names;
  }

  function namesIn(list: string | undefined, place: string): readonly string[] {
    if (list?.toUpperCase() === 'ALL')
      return charged(
        nodes.map(({ name }) => name),
        place,
      );
    return charged(list ? expandHostRanges(list, BOUNDS.providersPerRequest) : [], place);
  }

  function namesInSet({ fields }: SlurmRecord, place: string): string[] {
    const featured = charged(featuresOf(fields), place).flatMap((feature) =>
      charged(byFeature.get(feature)?.flatMap(({ alike }) => alike.map(({ name }) => name)) ?? [], place),
    );
    return [...namesIn(textAt(fields, 'Nodes'), place), ...featured];
  }

  return (list, place) => {
    const names = new Set(namesIn(list, place));
    for (const set of sets.filter(({ name }) => names.has(name)))
      for (const name of namesInSet(set, place)) names.add(name);
    return nodes.filter(({ name }) => names.has(name));
  };
}
