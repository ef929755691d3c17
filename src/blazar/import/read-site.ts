import { z } from 'zod';
import { Refusal } from '../../model/refusal.ts';
import { type Endpoint, list } from './endpoint.ts';
import {
  allocationSchema,
  floatingIpSchema,
  hostSchema,
  leaseSchema,
  propertySchema,
  type Remark,
  type Site,
} from './site.ts';

/** One odd record costs only itself. */
function readEach<T>(
  noun: string,
  schema: z.ZodType<T>,
  items: readonly unknown[],
  unreadable: Remark[],
): T[] {
  return items.flatMap((item, index) => {
    const { data, error } = schema.safeParse(item);
    if (!error) return [data];
    const id = z.object({ id: z.string() }).safeParse(item).data?.id ?? `number ${index + 1}`;
    const causes = error.issues.map(({ path, message }) => `${path.join('.')}: ${message}`);
    unreadable.push({ about: `${noun} ${id}`, message: `It cannot be read (${causes.join('; ')})` });
    return [];
  });
}

/** Only reads. Leases come first, so that one booked meanwhile is not seen without its hosts. */
export async function readSite(source: Endpoint): Promise<Site> {
  const unreadable: Remark[] = [];
  const notes: Remark[] = [];

  /** An older Blazar, or one without the plugin, lacks the route. */
  async function listIfThere(about: string, path: string, key: string): Promise<unknown[]> {
    return list(source, path, key).catch((error: unknown) => {
      if (!(error instanceof Refusal) || error.code !== 'not-found') throw error;
      notes.push({ about, message: `This Blazar has no ${path}` });
      return [];
    });
  }

  async function properties(about: string, query: string): Promise<string[]> {
    const items = await listIfThere(about, `/os-hosts/properties${query}`, 'resource_properties');
    return readEach('property', propertySchema, items, unreadable).map(({ property }) => property);
  }

  const leases = readEach('lease', leaseSchema, await list(source, '/leases', 'leases'), unreadable);
  const allocated = await list(source, '/os-hosts/allocations', 'allocations');
  const hosts = readEach('host', hostSchema, await list(source, '/os-hosts', 'hosts'), unreadable);
  const addresses = await listIfThere('floating IPs', '/floatingips', 'floatingips');
  // The listing calls every property public, so the private ones are those that only `all` shows.
  const all = await properties('private properties', '?all=True');
  const shown = new Set(all.length > 0 ? await properties('private properties', '') : []);
  return {
    hosts,
    leases,
    allocations: readEach('allocation', allocationSchema, allocated, unreadable),
    floatingIps: readEach('floating IP', floatingIpSchema, addresses, unreadable),
    privateProperties: all.filter((name) => !shown.has(name)),
    unreadable,
    notes,
  };
}
