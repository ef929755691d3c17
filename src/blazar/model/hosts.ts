import { z } from 'zod';
import type { Provider } from '../../model/provider.ts';
import type { LabelValue } from '../../model/values/selectors.ts';
import * as field from '../../model/wire/fields.ts';
import { providerName } from '../../model/wire/names.ts';
import { stamps } from './dates.ts';
import { isBuiltIn, sizeIn } from './host-fields.ts';
import { hostIdOf } from './ids.ts';
import { memorySize, size, textOrDigits } from './requests.ts';

/** The command line sends each `--extra` as text. */
function orItsDigits(number: z.ZodNumber): z.ZodType<number | undefined> {
  return z.preprocess(
    (value) => (typeof value === 'string' && /^\d+$/.test(value) ? Number(value) : value),
    number.optional(),
  );
}

/** A host is one flat object. Its values are read first, and then the fields that are no labels. */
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

/** A host's extra properties: its labels as text, less those that a built-in field would hide. */
export function propertiesOf({ labels }: Provider): [name: string, value: string][] {
  return Object.entries(labels).flatMap(([name, value]) => (isBuiltIn(name) ? [] : [[name, String(value)]]));
}

export function hostReply(host: Provider): object {
  const { name, resources, labels } = host;
  const text = (key: string): string | null => labels[key]?.toString() ?? null;
  return {
    id: hostIdOf(host),
    hypervisor_hostname: name,
    service_name: name,
    availability_zone: text('availability_zone'),
    hypervisor_type: text('hypervisor_type'),
    hypervisor_version: Math.trunc(Number(labels.hypervisor_version)) || 0,
    cpu_info: text('cpu_info'),
    vcpus: sizeIn(resources, 'vcpus', Math.floor),
    memory_mb: sizeIn(resources, 'memory_mb', Math.floor),
    local_gb: sizeIn(resources, 'local_gb', Math.floor),
    reservable: host.status === 'up',
    status: null,
    trust_id: null,
    ...stamps(host.createdAt, host.updatedAt),
    ...Object.fromEntries(propertiesOf(host)),
  };
}
