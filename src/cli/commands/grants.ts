import type { Command } from 'commander';
import type { Grant } from '../../client/index.ts';
import type { Clock } from '../../terminal/clock.ts';
import { flag } from '../../terminal/flags.ts';
import type { Column } from '../../terminal/output.ts';
import type { Terminal } from '../../terminal/terminal.ts';
import { commandAdder } from '../command-tree.ts';
import { amountsText, shortId } from '../display/values.ts';
import { printList, type Session } from '../session.ts';

export function addGrantsCommand(program: Command, terminal: Terminal): void {
  const add = commandAdder(program, terminal);
  add({
    usage: 'grants <driver>',
    description: 'list what a driver should enforce, and what it has reported',
    flags: [flag('--provider <name>', 'only those on this provider')],
    examples: ['leasehold grants lab', 'leasehold grants lab --provider gpu01'],
    run: list,
  });
}

async function list(session: Session, driver: string, { provider }: { provider?: string }): Promise<void> {
  const grants = session.client.grants(driver).all({ provider });
  const whenEmpty = `No grants found for ${driver}. "leasehold providers" shows each provider’s driver.`;
  await printList(session, grants, () => grantColumns(session.clock), whenEmpty);
}

function grantColumns(clock: Clock): Column<Grant>[] {
  const at = (time: string | null | undefined): string => (time ? clock.local(time) : '');
  return [
    { title: 'ID', cell: ({ id }) => shortId(id) },
    { title: 'PROVIDER', cell: ({ provider }) => provider },
    { title: 'FOR', cell: ({ lease, job = '' }) => `${lease ? 'lease' : 'job'} ${shortId(lease ?? job)}` },
    { title: 'HOLDER', cell: ({ user, project }) => (user === null ? project : `${user} in ${project}`) },
    { title: 'HOLDS', cell: ({ whole, resources }) => (whole ? 'the host' : amountsText(resources)) },
    { title: 'WANTED', cell: ({ want }) => want },
    { title: 'REPORTED', cell: ({ state, busy }) => [state, busy && 'busy'].filter(Boolean).join(', ') },
    { title: clock.columnTitle('START'), cell: ({ start }) => at(start) },
    { title: 'UNTIL', cell: ({ deadline, end }) => at(deadline ?? end) },
    { title: 'MESSAGE', cell: ({ message }) => message ?? '', optional: true },
  ];
}
