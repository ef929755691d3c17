import type { Command } from 'commander';
import type { Notice } from '../../client/index.ts';
import { BOUNDS } from '../../model/bounds.ts';
import { atLeast, flag, once } from '../../terminal/flags.ts';
import type { Terminal } from '../../terminal/terminal.ts';
import { commandAdder } from '../command-tree.ts';
import type { Session } from '../session.ts';

const DEFAULT_COUNT = 20;

interface NoticeFlags {
  readonly project?: string;
  readonly last?: number;
}

export function addNoticesCommand(program: Command, terminal: Terminal): void {
  const add = commandAdder(program, terminal);
  add({
    usage: 'notices',
    description: 'list what you were told about your leases, jobs and requests, oldest first',
    flags: [
      flag('-p, --project <name>', 'in place of your own: those of this project’s programs'),
      flag('-n, --last <count>', `only the latest few (default: ${DEFAULT_COUNT})`, once(atLeast(1))),
    ],
    examples: ['leasehold notices', 'leasehold notices --project vision --last 5'],
    run: list,
  });
}

async function list({ client, clock, json, print, hint }: Session, flags: NoticeFlags): Promise<void> {
  const { project, last: most = DEFAULT_COUNT } = flags;
  const query = { project, timeZone: clock.timeZone, limit: Math.min(most + 1, BOUNDS.pageSize) };
  const found: Notice[] = [];
  for await (const notice of client.notices.all(query)) if (found.push(notice) > most) break;
  const items = found.slice(0, most).reverse();
  if (items.length === 0 && !json) return hint('No notices.');
  print({ items }, () =>
    items.flatMap(({ time, subject, text }, index) => [
      ...(index > 0 ? [''] : []),
      `${clock.local(time)}  ${subject}`,
      ...text.split('\n').map((line) => `  ${line}`),
    ]),
  );
  if (found.length > most && flags.last === undefined)
    hint(`These are the latest ${most}; add --last to see more.`);
}
