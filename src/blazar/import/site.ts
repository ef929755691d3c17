import { z } from 'zod';

/** Blazar's times are UTC, and do not say so. */
const seconds = z
  .string()
  .transform((text) => Math.floor(Date.parse(`${text.replace(' ', 'T').replace(/Z$/, '')}Z`) / 1000))
  .pipe(z.number('it is not a date'));

const id = z.union([z.string(), z.int()]).transform(String);
/** An extra property that an operator named after a size hides it, as text. */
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

export const leaseSchema = z.object({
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

export const allocationSchema = z.object({ resource_id: id, reservations: z.array(z.object({ id })) });

export const propertySchema = z.object({ property: z.string() });

export type Host = z.output<typeof hostSchema>;
export type FloatingIp = z.output<typeof floatingIpSchema>;
export type BlazarLease = z.output<typeof leaseSchema>;

/** Something that was not carried over as it is. */
export interface Remark {
  /** Such as `host node-1`. */
  readonly about: string;
  readonly message: string;
}

/** All that a Blazar site tells an administrator. */
export interface Site {
  readonly hosts: readonly Host[];
  readonly floatingIps: readonly FloatingIp[];
  readonly leases: readonly BlazarLease[];
  readonly allocations: readonly z.output<typeof allocationSchema>[];
  readonly privateProperties: readonly string[];
  /** Records that are not in Blazar's shapes. */
  readonly unreadable: readonly Remark[];
  /** What this Blazar has no route for. */
  readonly notes: readonly Remark[];
}
