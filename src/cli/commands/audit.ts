import type { Command } from 'commander';
import type { AuditEntry } from '../../client/index.ts';
import { COLLECTIONS, changePhrases, nameIn } from '../../model/audit.ts';
import { BOUNDS } from '../../model/bounds.ts';
import { atLeast, flag, once, oneOf, parseForFlag } from '../../terminal/flags.ts';
import { table } from '../../terminal/output.ts';
import type { Terminal } from '../../terminal/terminal.ts';
import { shortened } from '../../terminal/text.ts';
import { commandAdder } from '../command-tree.ts';
import { timeOf } from '../flags/time.ts';
import type { Session } from '../session.ts';

const DEFAULT_COUNT = 100;
const WIDEST_CELL = 100;

interface AuditFlags {
  readonly actor?: string;
  readonly from?: string;
  readonly to?: string;
  readonly last?: number;
}

export function addAuditCommand(program: Command, terminal: Terminal): void {
  const add = commandAdder(program, terminal);
  add({
    usage: 'audit [kind] [key]',
    description: 'list who changed what, oldest first; --json has each object before and after',
    flags: [
      flag('--actor <name>', 'only what this user, token:NAME or driver:NAME did'),
      flag('--from <time>', 'such as yesterday, "3d ago" or 2027-03-01'),
      flag('--to <time>', 'up to this time'),
      flag(
        '-n, --last <count>',
        `only the latest few (default: ${DEFAULT_COUNT}, or all with --from)`,
        once(atLeast(1)),
      ),
    ],
    notes: `Kinds: ${COLLECTIONS.join(', ')}.\nA key is an object's name, or its whole id.`,
    examples: ['leasehold audit users ada', 'leasehold audit --actor ada --from "7d ago"'],
    run: list,
  });
}

async function list(
  { client, clock, json, print, hint }: Session,
  typedKind: string | undefined,
  key: string | undefined,
  flags: AuditFlags,
): Promise<void> {
  const kind =
    typedKind === undefined ? typedKind : parseForFlag('[kind]', () => oneOf(COLLECTIONS)(typedKind));
  const start = timeOf('--from', flags.from, clock);
  const range = { from: start?.text, to: timeOf('--to', flags.to, clock, start?.seconds)?.text };
  const most = flags.last ?? (start ? Infinity : DEFAULT_COUNT);
  const limit = Math.min(most + 1, BOUNDS.pageSize);
  const found: AuditEntry[] = [];
  for await (const entry of client.audit.all({
    kind,
    key,
    actor: flags.actor,
    ...range,
    order: 'newest',
    limit,
  }))
    if (found.push(entry) > most) break;
  const items = found.slice(0, most).reverse();
  if (items.length === 0 && !json) return hint('No changes found.');
  print({ items }, () =>
    table(items, [
      { title: clock.columnTitle('TIME'), cell: ({ time }) => clock.local(time, 'second') },
      { title: 'ACTOR', cell: ({ actor }) => actor },
      { title: 'KIND', cell: (entry) => entry.kind },
      { title: 'KEY', cell: (entry) => entry.key },
      { title: 'NAME', cell: (entry) => nameIn(entry) ?? '', optional: true },
      { title: 'CHANGE', cell: (entry) => shortened(changePhrases(entry).join('; '), WIDEST_CELL) },
      { title: 'REASON', cell: ({ reason }) => reason ?? '', optional: true },
    ]),
  );
  if (found.length > most && flags.last === undefined)
    hint(`These are the latest ${most}; add --from or --last to see more.`);
}
