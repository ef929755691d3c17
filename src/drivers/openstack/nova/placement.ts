// Placement's resource providers, and the two ways in which the driver changes them: it sets the ratio of a host's
// memory, and it offers resource classes of its own on a child provider.
import { ignoring, retryingConflicts, type Service } from '../rest/service.ts';

export interface ResourceProvider {
  readonly uuid: string;
  readonly name: string;
  readonly generation: number;
  readonly parent_provider_uuid: string | null;
  readonly root_provider_uuid: string;
}

export interface Inventory {
  readonly total: number;
  readonly reserved: number;
  readonly allocation_ratio?: number;
}

export type Inventories = Readonly<Record<string, Inventory>>;

/** How many of each of the driver's classes a provider offers. A class with 0 is there, but closed. */
export type Offers = ReadonlyMap<string, number>;

const CLASS_PREFIX = 'CUSTOM_LEASEHOLD_';

/** Returns the resource class of a reservation or job. */
export function classFor(key: string): string {
  return CLASS_PREFIX + key.toUpperCase().replace(/[^A-Z0-9]/g, '_');
}

export function isOwnClass(name: string): boolean {
  return name.startsWith(CLASS_PREFIX);
}

export function offersIn(inventories: Inventories): Offers {
  return new Map(Object.entries(inventories).map(([name, { total, reserved }]) => [name, total - reserved]));
}

export function isSameOffers(a: Offers, b: Offers): boolean {
  return a.size === b.size && [...a].every(([name, count]) => b.get(name) === count);
}

/** Placement as the driver uses it. What it reads of a provider is kept until that provider's generation moves. */
export class Placement {
  private readonly service: Service;
  private readonly cache = new Map<string, Map<string, { generation: number; reply: Promise<unknown> }>>();

  constructor(service: Service) {
    this.service = service;
  }

  async providers(): Promise<ResourceProvider[]> {
    const providers = await this.service.list<ResourceProvider>('/resource_providers', 'resource_providers');
    const listed = new Set(providers.map(({ uuid }) => uuid));
    for (const uuid of this.cache.keys()) if (!listed.has(uuid)) this.cache.delete(uuid);
    return providers;
  }

  async inventoriesOf(provider: ResourceProvider): Promise<Inventories> {
    return (await this.cached<{ inventories: Inventories }>(provider, 'inventories'))?.inventories ?? {};
  }

  async traitsOf(provider: ResourceProvider): Promise<readonly string[]> {
    return (await this.cached<{ traits: string[] }>(provider, 'traits'))?.traits ?? [];
  }

  /** Returns the ids of the servers and migrations that hold anything of a provider. It always asks Placement. */
  async consumersOf(uuid: string): Promise<string[]> {
    const reply = await this.service.find<{ allocations: object }>(`/resource_providers/${uuid}/allocations`);
    return Object.keys(reply?.allocations ?? {});
  }

  /** Returns a consumer's project and the classes that it holds, or undefined if it holds nothing any more. */
  async holdingOf(consumer: string): Promise<{ project: string; classes: string[] } | undefined> {
    type Reply = { project_id?: string; allocations: Record<string, { resources: object }> };
    const { project_id: project, allocations } = await this.service.get<Reply>(`/allocations/${consumer}`);
    const classes = Object.values(allocations).flatMap(({ resources }) => Object.keys(resources));
    return project === undefined ? undefined : { project, classes };
  }

  createChild(parent: string, name: string): Promise<ResourceProvider> {
    return this.service.post('/resource_providers', { name, parent_provider_uuid: parent });
  }

  async rename(uuid: string, name: string): Promise<void> {
    await this.service.put(`/resource_providers/${uuid}`, { name });
  }

  /** Placement refuses with a 409 while a server holds anything of the provider. */
  deleteProvider(uuid: string): Promise<void> {
    return this.service.delete(`/resource_providers/${uuid}`);
  }

  setMemoryRatio(uuid: string, ratio: number): Promise<void> {
    return this.update(uuid, async (inventories) => {
      const memory = inventories.MEMORY_MB;
      return memory ? { ...inventories, MEMORY_MB: { ...memory, allocation_ratio: ratio } } : inventories;
    });
  }

  /** Makes a child provider offer just these classes. One that is in use cannot be dropped, so it is closed. */
  async offer(uuid: string, offers: Offers): Promise<void> {
    await this.update(uuid, async (inventories) => {
      for (const name of offers.keys())
        if (!inventories[name]) await this.service.put(`/resource_classes/${name}`);
      const { usages } = await this.service.get<{ usages: Record<string, number> }>(
        `/resource_providers/${uuid}/usages`,
      );
      const inUse = Object.keys(usages).filter((name) => usages[name]);
      const entries = [...new Set([...offers.keys(), ...inUse])].map((name) => {
        const count = offers.get(name) ?? 0;
        return [name, { total: count || 1, reserved: count ? 0 : 1 }];
      });
      return Object.fromEntries(entries);
    });
  }

  /** Returns false if a provider still has the class. */
  async deleteClass(name: string): Promise<boolean> {
    const deleted = this.service.delete(`/resource_classes/${name}`).then(() => true);
    return (await deleted.catch(ignoring(409))) ?? false;
  }

  private async update(
    uuid: string,
    change: (inventories: Inventories) => Promise<Inventories>,
  ): Promise<void> {
    const path = `/resource_providers/${uuid}/inventories`;
    await retryingConflicts(async () => {
      const read = await this.service.get<{ inventories: Inventories }>(path);
      await this.service.put(path, { ...read, inventories: await change(read.inventories) });
    });
  }

  private cached<T>({ uuid, generation }: ResourceProvider, part: string): Promise<T | undefined> {
    const parts = this.cache.get(uuid) ?? new Map<string, { generation: number; reply: Promise<unknown> }>();
    this.cache.set(uuid, parts);
    const known = parts.get(part);
    if (known && known.generation >= generation) return known.reply as Promise<T | undefined>;
    const reply = this.service.find<T>(`/resource_providers/${uuid}/${part}`);
    parts.set(part, { generation, reply });
    reply.catch(() => parts.delete(part));
    return reply;
  }
}
