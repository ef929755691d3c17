import type { Entry } from '../importers/entry.ts';
import { readInventory } from '../importers/inventory/read-inventory.ts';
import { refuse } from '../importers/problems.ts';
import { UNIT } from '../model/values/amounts.ts';
import { mergeMap } from '../model/values/patch.ts';
import type { ProviderInput } from '../scheduler/commands/providers/commands.ts';

export function equalHosts(count: number, cores: number): ProviderInput[] {
  const resources = { cpu: cores * UNIT };
  const digits = String(count).length;
  return Array.from({ length: count }, (_, index) => ({
    name: `host-${String(index + 1).padStart(digits, '0')}`,
    resources,
  }));
}

function providerOf(entry: Entry, cores: number): ProviderInput {
  return {
    ...entry,
    resources: mergeMap({}, { ...entry.resources, cpu: entry.resources.cpu || cores * UNIT }),
    labels: mergeMap({}, entry.labels),
    items: mergeMap({}, entry.items),
    downItems: mergeMap({}, entry.downItems),
  };
}

/** The hosts of an inventory file. One that names no cpu has `cores`. Traces ask nothing of pools. */
export function hostsIn(bytes: Uint8Array, cores: number): ProviderInput[] {
  const hosts = readInventory(bytes).entries.filter(({ kind }) => kind !== 'pool');
  if (!hosts.some(({ status = 'up' }) => status === 'up'))
    refuse('the file lists no host that is up; add one');
  return hosts.map((entry) => providerOf(entry, cores));
}
