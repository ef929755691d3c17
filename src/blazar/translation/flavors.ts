import { z } from 'zod';
import { ParseError } from '../../model/refusal.ts';
import type { Resources } from '../../model/values/amounts.ts';
import * as field from '../../model/wire/fields.ts';
import { displayName } from '../../model/wire/names.ts';
import { sizeIn } from './hosts.ts';

const EXAMPLE = '{"m1.small": {"id": "2", "resources": {"cpu": 1, "memory": "2Gi", "disk": "20Gi"}}}';

/** A size of instance that the site offers by name. */
export interface Flavor {
  readonly id: string;
  readonly name: string;
  readonly resources: Resources;
  readonly where: string;
}

const flavor = z.strictObject({
  id: displayName.optional(),
  resources: field.resources.refine(
    (amounts) => Object.values(amounts).some((amount) => amount > 0),
    'it asks for nothing',
  ),
  where: field.selector.default(''),
});

/** Flavors are read through a `Map`, which keeps one called `__proto__`. */
const flavorsByName = z.preprocess(
  (json) => (Array.isArray(json) || typeof json !== 'object' || !json ? json : new Map(Object.entries(json))),
  z.map(displayName, flavor, 'expected an object'),
);

function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new ParseError(`it is not JSON; write it as ${EXAMPLE}`);
  }
}

/** Reads a site's flavors from JSON. Empty text has none. */
export function parseFlavors(text: string): Flavor[] {
  if (text.trim() === '') return [];
  const { data, error } = flavorsByName.safeParse(jsonIn(text));
  if (data) return [...data].map(([name, given]) => ({ ...given, name, id: given.id ?? name }));
  const faults = error.issues.map(({ path, message }) =>
    [path.join('.'), message].filter(Boolean).join(': '),
  );
  throw new ParseError(`${faults[0]}; write it as ${EXAMPLE}`);
}

/** Writes a flavor as JSON, in the way that Nova describes one. */
export function flavorText({ id, name, resources }: Flavor): string {
  return JSON.stringify({
    id,
    name,
    vcpus: sizeIn(resources, 'vcpus', Math.ceil),
    ram: sizeIn(resources, 'memory_mb', Math.ceil),
    disk: sizeIn(resources, 'local_gb', Math.ceil),
  });
}
