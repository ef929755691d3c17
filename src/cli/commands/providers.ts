import { type Command, Option } from 'commander';
import {
  collect,
  type Provider,
  type ProviderPatchRequest,
  type ProviderRequest,
} from '../../client/index.ts';
import { expandHostRanges } from '../../importers/host-ranges.ts';
import { BOUNDS } from '../../model/bounds.ts';
import { GPU, itemNamesOf, PROVIDER_KINDS, PROVIDER_STATUSES } from '../../model/provider.ts';
import type { LabelValue } from '../../model/values/selectors.ts';
import { Failure, usageFailure } from '../../terminal/failure.ts';
import {
  duration,
  each,
  flag,
  labelFlag,
  mapFrom,
  once,
  oneOf,
  parseForFlag,
  patchFrom,
  removeLabelFlag,
  requireChange,
  selector,
  whereFlag,
  words,
} from '../../terminal/flags.ts';
import { table } from '../../terminal/output.ts';
import type { Terminal } from '../../terminal/terminal.ts';
import { counted } from '../../terminal/text.ts';
import { type AddCommand, addGroup, commandAdder } from '../command-tree.ts';
import {
  providerColumns,
  providerDetails,
  providerTotals,
  silentDrivers,
  troubleLines,
} from '../display/provider.ts';
import { itemsText } from '../display/values.ts';
import {
  type ItemEntry,
  items,
  itemsFrom,
  numaCell,
  type ResourceFlags,
  resourceEntries,
  resourceFlags,
} from '../flags/resources.ts';
import { requireAbsent } from '../lookup.ts';
import type { Session } from '../session.ts';
import { addProvidersImport } from './providers-import.ts';

export function addProvidersCommand(program: Command, terminal: Terminal): void {
  const description = 'manage the hosts and pools that have capacity';
  const providers = addGroup(program, 'providers', description, 'leasehold providers --where "gpu>=8"');
  const add = commandAdder(providers, terminal);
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
    usage: 'edit [names]',
    description: 'change what you name on one provider, a range or a selection, and keep the rest',
    flags: [
      whereFlag('providers'),
      ...providerFlags(),
      removeLabelFlag(),
      flag('--remove-resource <class>', 'remove a class (repeatable)', words),
      flag('--remove-items <class>', 'forget the names of a class, and keep its amount (repeatable)', words),
      new Option('--remove-numa', 'forget its NUMA cells').conflicts('numa'),
    ],
    examples: [
      'leasehold providers edit gpu01 --status draining',
      'leasehold providers edit "gpu[01-08]" --label rack=r2',
      'leasehold providers edit --where model=A100 --cleaning-time 5m',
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

async function list(
  { client, clock, json, print, hint }: Session,
  { where }: { where?: string },
): Promise<void> {
  const found = await collect(client.providers.all({ where }));
  if (found.length > 0 || json) print({ items: found }, () => table(found, providerColumns(found)));
  const none = where
    ? 'No provider matches.'
    : 'No providers yet. Add some with "leasehold providers add" or "import".';
  hint(found.length > 0 ? providerTotals(found) : none);
  for (const line of [...silentDrivers(found), ...troubleLines(found, clock)]) hint(line);
}

async function show({ client, clock, print }: Session, name: string): Promise<void> {
  const provider = await client.providers.get(name);
  print(provider, () => providerDetails(provider, clock));
}

function report({ clock, print }: Session, verb: string, provider: Provider): void {
  print(provider, () => [
    `${verb} ${provider.kind} ${provider.name}.`,
    '',
    ...providerDetails(provider, clock),
  ]);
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

/** Returns the providers that are both in a range and in a selection. Either may be left out. */
async function chosenNames(
  { client }: Session,
  range: string | undefined,
  where: string | undefined,
): Promise<string[]> {
  const named =
    range === undefined
      ? undefined
      : parseForFlag('<names>', () => expandHostRanges(range, BOUNDS.providersPerRequest));
  if (!where) {
    if (named) return [...new Set(named)];
    throw usageFailure('Name a provider or a range such as "gpu[01-08]", or give --where.');
  }
  const wanted = named && new Set(named);
  const found = (await collect(client.providers.all({ where }))).filter(
    ({ name }) => wanted?.has(name) ?? true,
  );
  if (found.length === 0)
    throw new Failure('not-found', `No provider matches ${where}, so nothing was changed.`);
  return found.map(({ name }) => name);
}

async function edit(
  session: Session,
  range: string | undefined,
  flags: ProviderFlags & { where?: string },
): Promise<void> {
  const unnamed = new Set([...(flags.removeItems ?? []), ...(flags.removeResource ?? [])]);
  const patch = {
    ...settingsFrom(flags),
    numa: flags.removeNuma ? null : flags.numa,
    items: patchFrom(Object.entries(itemsFrom(flags.items) ?? {}), [...unnamed]),
    resources: patchFrom(resourceEntries(flags), flags.removeResource),
    labels: patchFrom(flags.label, flags.removeLabel),
  };
  const { providers } = session.client;
  const change = requireChange(patch, '--status or --label');
  const names = await chosenNames(session, range, flags.where);
  if (range !== undefined && names[0] === range)
    return report(session, 'Changed', await providers.update(range, change));
  const { items } = await providers.updateMany({ names, change });
  session.print({ items }, () => [
    `Changed ${counted(items.length, 'provider')}.`,
    '',
    ...table(items, providerColumns(items)),
  ]);
}

async function remove({ client, print }: Session, name: string): Promise<void> {
  const provider = await client.providers.delete(name);
  print(provider, () => `Removed ${provider.kind} ${name}.`);
}

const SETTABLE_STATUSES = PROVIDER_STATUSES.filter(
  (status) => status !== 'unreachable' && status !== 'quarantined',
);

type Settings = Pick<
  ProviderRequest,
  | 'kind'
  | 'status'
  | 'cleaningTime'
  | 'reclaimMargin'
  | 'numa'
  | 'attachedTo'
  | 'owner'
  | 'openWithin'
  | 'driver'
  | 'confirmWithin'
  | 'downGrace'
>;

export interface ProviderFlags extends ResourceFlags, Settings {
  readonly label?: readonly [key: string, value: LabelValue][];
  readonly items?: readonly ItemEntry[];
  readonly removeItems?: readonly string[];
  readonly removeNuma?: boolean;
  readonly replace?: boolean;
  readonly removeLabel?: readonly string[];
  readonly removeResource?: readonly string[];
}

function providerFlags(): Option[] {
  return [
    ...resourceFlags('that it has'),
    flag('--items <class=names>', 'name its units, such as ip=203.0.113.[1-20] (repeatable)', each(items)),
    flag('--numa <cpus:memory>', 'a NUMA cell, such as 0-15,32-47:256Gi (give one for each)', each(numaCell)),
    flag('--attached-to <selector>', 'the hosts that reach this pool; "" means all', selector),
    labelFlag(),
    flag('--kind <kind>', 'host, or pool for storage, addresses or licences', once(oneOf(PROVIDER_KINDS))),
    flag('--status <status>', 'up, draining (takes nothing new) or down', once(oneOf(SETTABLE_STATUSES))),
    flag('--cleaning-time <duration>', 'the gap kept between two leases', once(duration)),
    flag('--reclaim-margin <duration>', 'how long before a lease its jobs should be gone', once(duration)),
    flag('--owner <project>', 'the project that comes first on it; "" means none', once(String)),
    flag(
      '--open-within <duration>',
      'let other projects lease it for windows that end this soon',
      once(duration),
    ),
    flag('--driver <name>', 'the driver that enforces it; "" means none'),
    flag('--confirm-within <duration>', 'how long its driver has to answer (default: 5m)', once(duration)),
    flag(
      '--down-grace <duration>',
      'how long work stays after its driver reports it down or smaller (default: 5m)',
      once(duration),
    ),
  ];
}

function settingsFrom(flags: Settings): Settings {
  const { kind, status, cleaningTime, reclaimMargin, numa, attachedTo, owner, openWithin } = flags;
  return {
    kind,
    status,
    cleaningTime,
    reclaimMargin,
    numa,
    attachedTo: attachedTo === '' ? null : attachedTo,
    owner: owner === '' ? null : owner,
    openWithin,
    driver: flags.driver === '' ? null : flags.driver,
    confirmWithin: flags.confirmWithin,
    downGrace: flags.downGrace,
  };
}

type Health = 'up' | 'down';

function addProviderHealth(add: AddCommand): void {
  const notes = 'An item is CLASS=NAMES, such as gpu=3,4 or ip=203.0.113.7. A name alone is a GPU.';
  add({
    usage: 'down <name> [items...]',
    description: 'mark a provider, or some of its items, as broken; its leases move or are degraded',
    notes,
    examples: ['leasehold providers down gpu01 gpu=3', 'leasehold providers down gpu01'],
    run: marking('down'),
  });
  add({
    usage: 'up <name> [items...]',
    description: 'mark a provider, or some of its items, as working again',
    notes,
    examples: ['leasehold providers up gpu01 gpu=3', 'leasehold providers up gpu01'],
    run: marking('up'),
  });
}

function patchFor(provider: Provider, health: Health, typed: readonly string[]): ProviderPatchRequest {
  const named = itemsFrom(typed.map((text) => items(text.includes('=') ? text : `${GPU}=${text}`)));
  if (!named) return { status: health };
  const lists = Object.entries(named).map(([className, names]) => {
    const down = new Set(itemNamesOf(provider.downItems, className));
    if (health === 'down') return [className, [...new Set([...down, ...names])]];
    const notDown = [...new Set(names)].find((name) => !down.delete(name));
    if (notDown === undefined) return [className, [...down]];
    throw usageFailure(`${className}=${notDown} is not marked down. ${healthText(provider)}`);
  });
  return { downItems: Object.fromEntries(lists) };
}

function healthText({ name, status, downItems }: Provider): string {
  const down = itemsText(downItems);
  return `${name} is ${status}${down && `, with ${down} down`}.`;
}

function marking(health: Health): (session: Session, name: string, typed: string[]) => Promise<void> {
  return async ({ client, print }, name, typed) => {
    const before = await client.providers.get(name);
    const patch = patchFor(before, health, typed);
    const provider = await client.providers.update(name, patch, { ifMatch: before.version });
    print(provider, () => healthText(provider));
  };
}
