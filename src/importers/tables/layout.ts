import { sortedBy } from '../../model/values/lists.ts';
import { IMPORT_BOUNDS } from '../bounds.ts';
import { refuse } from '../problems.ts';
import { wholeRecords } from './records.ts';
import type { KnowsHeader, SeparatorName } from './table.ts';

/** The possible separators. In a tie, the earlier one wins. */
const SEPARATORS = new Map<string, SeparatorName>([
  [',', 'comma'],
  [';', 'semicolon'],
  ['\t', 'tab'],
  ['|', 'pipe'],
  [':', 'colon'],
  [' ', 'space'],
]);
const LONGEST_HEADER = 4096;

export const COMMENT_MARK = /^(?:#+(?!\d)|\/\/) ?/;

interface Layout {
  readonly separator: string;
  readonly separatorName: SeparatorName;
  /** The header's index among the records, counted from 0. */
  readonly headerIndex: number;
}

/** How much a row looks like a header. */
interface Weight {
  /** Whether each cell is a known header. */
  readonly known: readonly boolean[];
  /** The number of known headers, minus the number of cells that are numbers and so look like data. */
  readonly evidence: number;
  readonly width: number;
  readonly commented: boolean;
  /** Whether its cells are the words of one header, such as `Host Name`. */
  readonly isOneHeader: boolean;
}

type Candidate = Layout & Weight;

/** Returns the records of the file's first lines, without one that is cut off inside a quoted cell. */
function topRecords(lines: readonly string[], separator: string): (readonly string[])[] {
  const { records, unclosedAt } = wholeRecords(lines.join('\n'), separator, { firstRow: 1, firstLine: 1 });
  return unclosedAt && records.length === 0 ? [[]] : records.map(({ cells }) => cells);
}

function weigh(cells: readonly string[], knows: KnowsHeader): Weight {
  const filled = cells.filter((cell) => cell !== '');
  const numbers = filled.filter((cell) => /^[\d.,]+$/.test(cell));
  return {
    known: cells.map(knows),
    evidence: filled.length === 0 ? -Infinity : filled.filter(knows).length - numbers.length,
    width: filled.length,
    commented: COMMENT_MARK.test(cells[0] ?? ''),
    isOneHeader: knows(filled.join(' ')),
  };
}

/**
 * Says whether a row is data under an earlier header. `n1,server,gpu` has more known words than
 * `name,type,queue` above it, but the cell under `name` is not one of them.
 */
function isDataUnder(row: Weight, above: Weight): boolean {
  const isHeader = above.evidence > 0 && !above.commented && above.width >= row.width;
  return isHeader && !row.known[above.known.indexOf(true)];
}

/**
 * Returns a candidate's sort key, lowest best. Any title has spaces and many have a colon, so those two
 * separators count only where no other does.
 */
function rank({ separator, evidence, width, commented, isOneHeader, headerIndex }: Candidate): number[] {
  const isLastResort = separator === ' ' || separator === ':';
  const tier = isLastResort ? (evidence > 1 && !isOneHeader ? 1 : 3) : evidence > 0 && width > 1 ? 0 : 2;
  return [tier, Number(commented && evidence < 2), -evidence, Number(commented), -width, headerIndex];
}

/** Finds the separator and the header together: the pair under which a row names the most known columns. */
export function findLayout(text: string, knows: KnowsHeader, declaredSeparator?: string): Layout {
  const lines = text.split('\n', IMPORT_BOUNDS.headerLines).map((line) => line.slice(0, LONGEST_HEADER));
  const candidates = [...SEPARATORS]
    .filter(([separator]) => separator === (declaredSeparator ?? separator))
    .flatMap(([separator, separatorName]) =>
      topRecords(lines, separator)
        .map((cells, headerIndex) => ({
          separator,
          separatorName,
          headerIndex,
          ...weigh(cells, knows),
        }))
        .filter((row, index, rows) => !rows.slice(0, index).some((above) => isDataUnder(row, above))),
    );
  return sortedBy(candidates, rank)[0] ?? refuse('there is no header; name the columns in the first row');
}
