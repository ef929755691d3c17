import { z } from 'zod';
import type { Provider } from '../../model/provider.ts';
import { plainAmount, type Resources, UNIT } from '../../model/values/amounts.ts';
import type { LabelValue } from '../../model/values/selectors.ts';
import * as field from '../../model/wire/fields.ts';
import { providerName } from '../../model/wire/names.ts';
import { hostIdOf, stamps } from './dates-and-ids.ts';
import { memorySize, size, textOrDigits } from './requests.ts';

/**
 * The size fields of a Blazar host. Each has its class here, and the amount that one unit of it stands for.
 */
export const SIZES = {
  vcpus: { className: 'cpu', unit: UNIT },
  memory_mb: { className: 'memory', unit: 2 ** 20 },
  local_gb: { className: 'disk', unit: 2 ** 30 },
} as const;

export type Size = keyof typeof SIZES;

/** The built-in fields that are the provider's name. */
export const NAME_FIELDS: readonly string[] = ['hypervisor_hostname', 'service_name'];

/** The built-in fields that are kept as labels of the same name. */
export const LABEL_FIELDS: readonly string[] = [
  'availability_zone',
  'hypervisor_type',
  'hypervisor_version',
  'cpu_info',
];

/** The built-in fields that follow from the record. */
export const RECORD_FIELDS: readonly string[] = [
  'id',
  'reservable',
  'status',
  'trust_id',
  'created_at',
  'updated_at',
];

export function isSize(field: string): field is Size {
  return Object.hasOwn(SIZES, field);
}

export function isBuiltIn(field: string): boolean {
  return isSize(field) || [NAME_FIELDS, LABEL_FIELDS, RECORD_FIELDS].some((list) => list.includes(field));
}

/** Returns one unit of a size as the number that a selector compares. */
export function plainUnit(size: Size): number {
  return plainAmount(SIZES[size].className, SIZES[size].unit);
}

/**
 * Returns a size in Blazar's unit. Blazar's sizes are whole numbers, so a host's are rounded down and a
 * reservation's up.
 */
export function sizeIn(resources: Resources, size: Size, round: (amount: number) => number): number {
  return round((resources[SIZES[size].className] ?? 0) / SIZES[size].unit);
}

/** Converts the sizes that are given to resources. */
export function resourcesOf(sizes: { readonly [S in Size]?: number | undefined }): Resources {
  return Object.fromEntries(
    Object.entries(SIZES).flatMap(([size, { className, unit }]) => {
      const count = sizes[size as Size];
      return count === undefined ? [] : [[className, count * unit]];
    }),
  );
}

/** The command line sends each `--extra` as text. */
function orItsDigits(number: z.ZodNumber): z.ZodType<number | undefined> {
  return z.preprocess(
    (value) => (typeof value === 'string' && /^\d+$/.test(value) ? Number(value) : value),
    number.optional(),
  );
}

/**
 * A Blazar host is one flat object. This schema reads all its values, and the next two read the fields that
 * are not labels.
 */
export const hostValues = field.labelsPatch;

export type HostValues = Readonly<Record<string, LabelValue | null>>;

export const hostSizes = z.object({
  vcpus: orItsDigits(size),
  memory_mb: orItsDigits(memorySize),
  local_gb: orItsDigits(size),
});

export const hostIdentity = z.object({
  name: textOrDigits(providerName).nullish(),
  id: textOrDigits(z.string().regex(/^\d{1,18}$/, 'a host id is all digits')).nullish(),
});

/** Returns a host's extra properties: its labels as text, except those that a built-in field would hide. */
export function propertiesOf({ labels }: Provider): [name: string, value: string][] {
  return Object.entries(labels).flatMap(([name, value]) => (isBuiltIn(name) ? [] : [[name, String(value)]]));
}

export function hostReply(host: Provider): object {
  const { name, resources, labels } = host;
  // A host that can only be leased whole, such as a bare metal node, has its sizes as labels.
  const sizeOf = (size: Size): number => {
    const label = labels[SIZES[size].className];
    const byLabel = typeof label === 'number' ? Math.floor(label / plainUnit(size)) : 0;
    return sizeIn(resources, size, Math.floor) || byLabel;
  };
  const text = (key: string): string | null => labels[key]?.toString() ?? null;
  return {
    id: hostIdOf(host),
    hypervisor_hostname: name,
    service_name: name,
    availability_zone: text('availability_zone'),
    hypervisor_type: text('hypervisor_type'),
    hypervisor_version: Math.trunc(Number(labels.hypervisor_version)) || 0,
    cpu_info: text('cpu_info'),
    vcpus: sizeOf('vcpus'),
    memory_mb: sizeOf('memory_mb'),
    local_gb: sizeOf('local_gb'),
    reservable: host.status === 'up',
    status: null,
    trust_id: null,
    ...stamps(host.createdAt, host.updatedAt),
    ...Object.fromEntries(propertiesOf(host)),
  };
}
