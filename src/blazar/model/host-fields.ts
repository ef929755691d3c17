import { plainAmount, type Resources, UNIT } from '../../model/values/amounts.ts';

/** Blazar's sizes: the class of each, and the amount that one of it is. */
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

/** What a selector sees for one of a size. */
export function plainUnit(size: Size): number {
  return plainAmount(SIZES[size].className, SIZES[size].unit);
}

/** Blazar's sizes are whole, so a host's are rounded down and a reservation's up. */
export function sizeIn(resources: Resources, size: Size, round: (amount: number) => number): number {
  return round((resources[SIZES[size].className] ?? 0) / SIZES[size].unit);
}

/** The amounts of the sizes that are given. */
export function resourcesOf(sizes: { readonly [S in Size]?: number | undefined }): Resources {
  return Object.fromEntries(
    Object.entries(SIZES).flatMap(([size, { className, unit }]) => {
      const count = sizes[size as Size];
      return count === undefined ? [] : [[className, count * unit]];
    }),
  );
}
