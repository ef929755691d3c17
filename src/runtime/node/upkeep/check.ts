import type { Command } from 'commander';
import { printerFor } from '../../../cli/output/print.ts';
import type { Terminal } from '../../../cli/terminal.ts';
import { codeOf } from '../../../ledger/failures.ts';
import { noDatabaseAt, withUpkeep } from './source.ts';

/** An undefined table or column: the schema is older than the audit. */
const NOT_MIGRATED = ['42P01', '42703'];

export function check(terminal: Terminal, command: Command): Promise<void> {
  return withUpkeep(terminal, command, async (upkeep, name) => {
    const findings = await upkeep.check().catch((error: unknown) => {
      throw NOT_MIGRATED.includes(codeOf(error)) ? noDatabaseAt(name) : error;
    });
    const ok = findings.length === 0;
    printerFor(terminal, command).print({ database: name, ok, findings }, () =>
      ok
        ? `${name} keeps every promise that its tables can show.`
        : findings.map(({ promise, detail }) => `Promise ${promise}: ${detail}`),
    );
    if (!ok) throw new Error(`${name} breaks a promise; keep a copy of it, and report the findings as a bug`);
  });
}
