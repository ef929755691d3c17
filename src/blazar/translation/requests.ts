// These schemas read the bodies of requests to the Blazar API.
import ipaddr from 'ipaddr.js';
import { z } from 'zod';
import { BOUNDS } from '../../model/bounds.ts';
import { listOf } from '../../model/wire/collections.ts';
import * as field from '../../model/wire/fields.ts';
import { accountName, displayName, isIpAddress, providerName } from '../../model/wire/names.ts';
import { date, dateOrNow } from './dates-and-ids.ts';

const TRUE = /^(?:1|t|true|on|y|yes)$/i;
const FALSE = /^(?:0|f|false|off|n|no)$/i;

const count = z.int().min(1).max(BOUNDS.copies);

/** `size` counts CPUs or GB of disk, and `memorySize` counts MB. Their maximums stay exact in bytes. */
export const size = z.int().min(0).max(8_000_000);
export const memorySize = z.int().min(0).max(8_000_000_000);

/** Blazar's command line sends a value that is all digits as a number. */
export function textOrDigits(text: z.ZodString): z.ZodType<string> {
  return z.preprocess((value) => (Number.isSafeInteger(value) ? String(value) : value), text);
}

const address = z
  .string()
  .max(BOUNDS.nameLength)
  .refine(isIpAddress, 'expected an IP address, such as 203.0.113.7')
  .transform((text) => ipaddr.parse(text).toString());

const expression = field.text.nullable().transform((text) => text ?? '');

const affinity = z.preprocess((value) => {
  if (typeof value !== 'string' && typeof value !== 'number') return value;
  const text = String(value);
  return TRUE.test(text) ? true : FALSE.test(text) ? false : /^none$/i.test(text) ? null : value;
}, z.boolean('expected true, false or null').nullable());

export const reservationRequest = z.discriminatedUnion(
  'resource_type',
  [
    z.object({
      resource_type: z.literal('physical:host'),
      min: count,
      max: count,
      hypervisor_properties: expression,
      resource_properties: expression,
      before_end: z
        .enum(['default', 'snapshot', ''])
        .nullish()
        .transform((action) => action ?? 'default'),
    }),
    z.object({
      resource_type: z.literal('virtual:instance'),
      vcpus: size,
      memory_mb: memorySize,
      disk_gb: size,
      amount: count,
      affinity,
      resource_properties: expression,
    }),
    z.object({
      resource_type: z.literal('flavor:instance'),
      flavor_id: textOrDigits(displayName),
      amount: count,
      affinity: affinity.default(null),
    }),
    z.object({
      resource_type: z.literal('virtual:floatingip'),
      network_id: textOrDigits(providerName),
      amount: count,
      required_floatingips: listOf(address, 'copies')
        .nullish()
        .transform((addresses) => addresses ?? []),
    }),
  ],
  'expected a resource_type of physical:host, virtual:instance, flavor:instance or virtual:floatingip',
);

export type ReservationRequest = z.output<typeof reservationRequest>;

export const leaseRequest = z.object({
  name: displayName,
  start_date: dateOrNow,
  end_date: dateOrNow,
  before_end_date: date.nullish(),
  reservations: listOf(reservationRequest, 'reservations').default([]),
  project_id: accountName.optional(),
});

export type LeaseRequest = z.output<typeof leaseRequest>;

/** A reservation's fields are left unchecked here, because they depend on its stored type. */
export const leaseUpdate = z.strictObject({
  name: displayName.optional(),
  start_date: dateOrNow.optional(),
  end_date: dateOrNow.optional(),
  before_end_date: date.nullish(),
  reservations: listOf(z.looseObject({ id: z.string() }), 'reservations').nullish(),
});

export type LeaseUpdate = z.output<typeof leaseUpdate>;

export const floatingIpRequest = z.object({
  floating_network_id: providerName,
  floating_ip_address: address,
  subnet_id: displayName.nullish(),
});
