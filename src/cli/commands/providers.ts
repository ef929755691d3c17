import { type Command, Option } from 'commander';
import { collect, type Provider } from '../../client/index.ts';
import {
  flag,
  mapFrom,
  patchFrom,
  removeLabelFlag,
  requireChange,
  whereFlag,
  words,
} from '../../terminal/flags.ts';
import { table } from '../../terminal/output.ts';
import type { Terminal } from '../../terminal/terminal.ts';
import { providerColumns, providerDetails, providerTotals, silentDrivers } from '../display/provider.ts';
import { itemsFrom } from '../flags/items.ts';
import { type ProviderFlags, providerFlags, settingsFrom } from '../flags/provider.ts';
import { resourceEntries } from '../flags/reservation.ts';
import { requireAbsent } from '../lookup.ts';
import type { Session } from '../session.ts';
import { addGroup, commandsOf } from './group.ts';
import { addProviderHealth } from './providers-health.ts';
import { addProvidersImport } from './providers-import.ts';

export function addProvidersCommand(program: Command, terminal: Terminal): void {
  const description = 'manage the hosts and pools that have capacity';
  const providers = addGroup(program, 'providers', description, 'leasehold providers --where "gpu>=8"');
  const add = commandsOf(providers, terminal);
  add({
    usage: 'list',
    aliases: ['ls'],
    description: 'list providers, with their total capacity',
    flags: [whereFlag('providers')],
    examples: ['leasehold providers list --where "model=A100,memory>=256Gi"'],
    run: list,
  });
  add({
    usage: 'show <name>',
    description: 'show a provider',
    examples: ['leasehold providers show gpu01'],
    run: show,
  });
  add({
    usage: 'add <name>',
    aliases: ['create'],
    description: 'add a host or a pool',
    flags: [...providerFlags(), new Option('--replace', 'replace a provider that has this name')],
    examples: [
      'leasehold providers add gpu01 --cpus 64 --memory 512Gi --gpus 8 --label model=A100',
      'leasehold providers add scratch --kind pool --resource storage=200Ti --attached-to rack=r1',
      'leasehold providers add public --kind pool --items "ip=203.0.113.[1-20]"',
    ],
    run: create,
  });
  addProvidersImport(providers, terminal);
  add({
    usage: 'edit <name>',
    description: 'change what you name, and keep the rest',
    flags: [
      ...providerFlags(),
      removeLabelFlag(),
      flag('--remove-resource <class>', 'remove a class (repeatable)', words),
      flag('--remove-items <class>', 'forget the names of a class, and keep its amount (repeatable)', words),
      new Option('--remove-numa', 'forget its NUMA cells').conflicts('numa'),
    ],
    examples: [
      'leasehold providers edit gpu01 --status draining',
      'leasehold providers edit gpu01 --label rack=r2',
      'leasehold providers edit gpu01 --owner vision --open-within 4h',
    ],
    run: edit,
  });
  addProviderHealth(add);
  add({
    usage: 'remove <name>',
    aliases: ['rm', 'delete'],
    description: 'remove a provider that holds no unfinished lease',
    examples: ['leasehold providers remove gpu01'],
    run: remove,
  });
}

async function list({ client, json, print, hint }: Session, { where }: { where?: string }): Promise<void> {
  const found = await collect(client.providers.all({ where }));
  if (found.length > 0 || json) print({ items: found }, () => table(found, providerColumns(found)));
  const none = where
    ? 'No provider matches.'
    : 'No providers yet. Add some with "leasehold providers add" or "import".';
  hint(found.length > 0 ? providerTotals(found) : none);
  for (const line of silentDrivers(found)) hint(line);
}

async function show({ client, print }: Session, name: string): Promise<void> {
  const provider = await client.providers.get(name);
  print(provider, () => providerDetails(provider));
}

function report({ print }: Session, verb: string, provider: Provider): void {
  print(provider, () => [`${verb} ${provider.kind} ${provider.name}.`, '', ...providerDetails(provider)]);
}

async function create(session: Session, name: string, flags: ProviderFlags): Promise<void> {
  const { providers } = session.client;
  const body = {
    ...settingsFrom(flags),
    resources: mapFrom(resourceEntries(flags)),
    items: itemsFrom(flags.items),
    labels: mapFrom(flags.label),
  };
  const remedy = `${name} exists already. Change it with "leasehold providers edit", or pass --replace.`;
  if (!flags.replace) await requireAbsent(providers.get(name), remedy);
  report(session, flags.replace ? 'Stored' : 'Added', await providers.put(name, body));
}

async function edit(session: Session, name: string, flags: ProviderFlags): Promise<void> {
  const unnamed = new Set([...(flags.removeItems ?? []), ...(flags.removeResource ?? [])]);
  const patch = {
    ...settingsFrom(flags),
    numa: flags.removeNuma ? null : flags.numa,
    items: patchFrom(Object.entries(itemsFrom(flags.items) ?? {}), [...unnamed]),
    resources: patchFrom(resourceEntries(flags), flags.removeResource),
    labels: patchFrom(flags.label, flags.removeLabel),
  };
  report(
    session,
    'Changed',
    await session.client.providers.update(name, requireChange(patch, '--status or --label')),
  );
}

async function remove({ client, print }: Session, name: string): Promise<void> {
  const provider = await client.providers.delete(name);
  print(provider, () => `Removed ${provider.kind} ${name}.`);
}
