import { z } from 'zod';
import { Refusal } from '../../model/refusal.ts';
import { type Endpoint, fetchList } from './endpoint.ts';

/** Blazar's times are UTC, and do not say so. */
const seconds = z
  .string()
  .transform((text) => Math.floor(Date.parse(`${text.replace(' ', 'T').replace(/Z$/, '')}Z`) / 1000))
  .pipe(z.number('it is not a date'));

const id = z.union([z.string(), z.int()]).transform(String);
/** A size may arrive as text, because an operator's extra property of the same name hides the real one. */
const size = z.coerce.number().int().nonnegative();

export const hostSchema = z.looseObject({
  id,
  hypervisor_hostname: z.string(),
  vcpus: size,
  memory_mb: size,
  local_gb: size,
  reservable: z.boolean().default(true),
});

export const floatingIpSchema = z.object({
  id,
  floating_network_id: z.string(),
  floating_ip_address: z.string(),
  subnet_id: z.string().nullish(),
  reservable: z.boolean().default(true),
});

const leaseSchema = z.object({
  id,
  name: z.string(),
  project_id: z.string(),
  status: z.string(),
  start_date: seconds,
  end_date: seconds,
  created_at: seconds,
  reservations: z.array(z.looseObject({ id, resource_type: z.string() })),
  events: z.array(z.object({ event_type: z.string(), time: seconds.nullable() })).default([]),
});

const allocationSchema = z.object({ resource_id: id, reservations: z.array(z.object({ id })) });

const propertySchema = z.object({ property: z.string() });

export type Host = z.output<typeof hostSchema>;
export type FloatingIp = z.output<typeof floatingIpSchema>;
export type SourceLease = z.output<typeof leaseSchema>;

/** Something that was not carried over as it is. */
export interface Remark {
  /** The record, such as `host node-1`. */
  readonly about: string;
  readonly message: string;
}

/** All that a Blazar site tells an administrator. */
export interface SourceSite {
  readonly hosts: readonly Host[];
  readonly floatingIps: readonly FloatingIp[];
  readonly leases: readonly SourceLease[];
  readonly allocations: readonly z.output<typeof allocationSchema>[];
  readonly privateProperties: readonly string[];
  /** Records that are not in Blazar's shapes. */
  readonly unreadable: readonly Remark[];
  /** Notes on the routes that this Blazar lacks. */
  readonly notes: readonly Remark[];
}

/** Parses each record separately, so that an unreadable one is reported and the rest are kept. */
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

/**
 * Reads a Blazar site, and changes nothing there. Leases are read first, so that one booked meanwhile is not
 * seen without its hosts.
 */
export async function readSite(source: Endpoint): Promise<SourceSite> {
  const unreadable: Remark[] = [];
  const notes: Remark[] = [];

  /** An older Blazar, or one without the plugin, lacks the route. */
  async function listIfThere(about: string, path: string, key: string): Promise<unknown[]> {
    return fetchList(source, path, key).catch((error: unknown) => {
      if (!(error instanceof Refusal) || error.code !== 'not-found') throw error;
      notes.push({ about, message: `This Blazar has no ${path}` });
      return [];
    });
  }

  async function properties(about: string, query: string): Promise<string[]> {
    const items = await listIfThere(about, `/os-hosts/properties${query}`, 'resource_properties');
    return readEach('property', propertySchema, items, unreadable).map(({ property }) => property);
  }

  const leases = readEach('lease', leaseSchema, await fetchList(source, '/leases', 'leases'), unreadable);
  const allocated = await fetchList(source, '/os-hosts/allocations', 'allocations');
  const hosts = readEach('host', hostSchema, await fetchList(source, '/os-hosts', 'hosts'), unreadable);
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
