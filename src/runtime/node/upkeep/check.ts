import type { Command } from 'commander';
import { printerFor } from '../../../terminal/output.ts';
import type { Terminal } from '../../../terminal/terminal.ts';
import { siteToCheck } from './choice.ts';
import { withUpkeep } from './source.ts';

export async function check(terminal: Terminal, command: Command): Promise<void> {
  await withUpkeep(terminal, command, await siteToCheck(terminal, command), async (upkeep, name) => {
    const findings = await upkeep.check();
    const ok = findings.length === 0;
    printerFor(terminal, command).print({ database: name, ok, findings }, () =>
      ok
        ? `${name} keeps every promise that its tables can show.`
        : findings.map(({ promise, detail }) => `Promise ${promise}: ${detail}`),
    );
    if (!ok) throw new Error(`${name} breaks a promise; keep a copy of it, and report the findings as a bug`);
  });
}
