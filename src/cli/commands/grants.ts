import type { Command } from 'commander';
import { flag } from '../../terminal/flags.ts';
import type { Terminal } from '../../terminal/terminal.ts';
import { grantColumns } from '../display/grant.ts';
import { printList } from '../output/list.ts';
import type { Session } from '../session.ts';
import { commandsOf } from './group.ts';

export function addGrantsCommand(program: Command, terminal: Terminal): void {
  const add = commandsOf(program, terminal);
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
