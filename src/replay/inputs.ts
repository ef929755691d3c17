import { IMPORT_BOUNDS } from '../importers/bounds.ts';
import type { Entry } from '../importers/entry.ts';
import type { Mapping } from '../importers/inventory/columns.ts';
import { type Report, readInventory } from '../importers/inventory/read-inventory.ts';
import { ImportError } from '../importers/problems.ts';
import { keyOfTarget, namesColumn, type Reading } from '../importers/tables/columns.ts';
import { quote } from '../model/values/quoting.ts';
import { usageFailure } from '../terminal/failure.ts';
import { readInputFile } from '../terminal/files.ts';
import { describeInventory, describeReading, describeRefusal } from '../terminal/reading.ts';
import type { Terminal } from '../terminal/terminal.ts';
import { JOB_HEADERS, LEASE_HEADERS } from './traces/csv.ts';
import type { Trace } from './traces/trace.ts';

const MAP_INVENTORY = '--map-inventory';

/** Reads the replay's files, and keeps how each was read. */
export class Inputs {
  /** How each table was read, for `--json`. */
  readonly readings: (({ readonly file: string } & Reading) | ({ readonly file: string } & Report))[] = [];
  readonly lines: string[] = [];
  private readonly terminal: Terminal;

  constructor(terminal: Terminal) {
    this.terminal = terminal;
  }

  async inventory(file: string, mappings: readonly Mapping[]): Promise<readonly Entry[]> {
    const { entries, report } = await this.read(
      file,
      (bytes) => readInventory(bytes, { mappings }),
      MAP_INVENTORY,
    );
    this.readings.push({ file, ...report });
    this.lines.push(...describeInventory(file, report, MAP_INVENTORY), '');
    return entries;
  }

  async traces<T>(files: readonly string[], read: (bytes: Uint8Array) => Trace<T>): Promise<Trace<T>[]> {
    const traces: Trace<T>[] = [];
    for (const file of files) {
      const trace = await this.read(file, read);
      traces.push(trace);
      if (!trace.reading) continue;
      this.readings.push({ file, ...trace.reading });
      this.lines.push(...describeReading(file, trace.reading), '');
    }
    return traces;
  }

  private async read<T>(file: string, read: (bytes: Uint8Array) => T, mapFlag?: string): Promise<T> {
    const bytes = await readInputFile(this.terminal, file, IMPORT_BOUNDS.fileBytes);
    try {
      return read(bytes);
    } catch (error) {
      throw error instanceof ImportError ? usageFailure(describeRefusal(file, error, mapFlag)) : error;
    }
  }
}

export function checkTargets(mappings: readonly Mapping[]): void {
  const unknown = mappings.find(
    ({ target }) => !keyOfTarget(JOB_HEADERS, target) && !keyOfTarget(LEASE_HEADERS, target),
  );
  if (!unknown) return;
  const [jobs, leases] = [JOB_HEADERS, LEASE_HEADERS].map((known) =>
    Object.values(known)
      .map(([first]) => first)
      .join(', '),
  );
  throw usageFailure(
    `--map: a column cannot be read as ${quote(unknown.target)}. Jobs have ${jobs}. Leases have ${leases}. A length may have a unit, as in runtime:min.`,
  );
}

export function checkAllUsed(mappings: readonly Mapping[], traces: readonly Trace<unknown>[]): void {
  const isUsed = (mapping: Mapping): boolean =>
    traces.some(({ reading }) =>
      reading?.columns.some(({ header, byHand }, at) => byHand && namesColumn(mapping, header, at)),
    );
  const unused = mappings.find((mapping) => !isUsed(mapping));
  if (unused)
    throw usageFailure(
      `--map: no trace has a column ${quote(unused.column)} to read as ${quote(unused.target)}; check its header, and that the hosts have what it asks for.`,
    );
}
