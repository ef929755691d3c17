import type { Provider, ProviderPatchRequest } from '../../client/index.ts';
import { GPU, itemNamesOf } from '../../model/provider.ts';
import { usageFailure } from '../../terminal/failure.ts';
import { itemsText } from '../display/hardware.ts';
import { items, itemsFrom } from '../flags/items.ts';
import type { Session } from '../session.ts';
import type { AddCommand } from './group.ts';

type Health = 'up' | 'down';

export function addProviderHealth(add: AddCommand): void {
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
    const stranger = [...new Set(names)].find((name) => !down.delete(name));
    if (stranger === undefined) return [className, [...down]];
    throw usageFailure(`${className}=${stranger} is not marked down. ${healthText(provider)}`);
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
