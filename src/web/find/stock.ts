import type { Label, Labels } from '../../client/index.ts';
import { BOUNDS } from '../../model/bounds.ts';
import { writeSelector } from '../format/selector.ts';
import type { Kind } from './wish.ts';

const OWN_KINDS = ['gpu', 'cpu', 'memory'];

/** As inventories, Kubernetes and Slurm name a GPU's model, likeliest first. */
const MODEL_KEYS = [
  /^gpu[._-]?(?:model|type|product)$/i,
  /gpu[._-](?:model|type|product)$|accelerator$/i,
  /^model$/i,
];

export function classIn({ classes }: Labels, name: string): Labels['classes'][number] | undefined {
  return classes.find((each) => each.name === name);
}

/** The classes that are booked by a plain amount, such as storage and addresses. */
export function otherClasses({ classes }: Labels): string[] {
  return classes.map(({ name }) => name).filter((name) => !OWN_KINDS.includes(name));
}

/** What a site has to book, in the order in which it is offered. */
export function kindsIn(site: Labels): Kind[] {
  return [
    ...(classIn(site, 'gpu') ? (['gpu'] as const) : []),
    ...(site.hosts > 0 ? (['hosts'] as const) : []),
    ...(classIn(site, 'cpu') ? (['cpu'] as const) : []),
    ...(otherClasses(site).length > 0 ? (['other'] as const) : []),
  ];
}

export function modelLabel({ labels }: Pick<Labels, 'labels'>): Label | undefined {
  return MODEL_KEYS.map((pattern) => labels.find(({ key }) => pattern.test(key))).find(Boolean);
}

/** Selectors, of which a provider must match all. */
export function allOf(...selectors: readonly (string | undefined)[]): string | undefined {
  return selectors.filter(Boolean).join(',') || undefined;
}

/** Those of these providers that match `where`. Undefined if they are too many for one selector. */
export function naming(providers: readonly string[], where?: string): string | undefined {
  const selector = allOf(where, writeSelector([{ key: 'name', operator: 'in', values: providers }])) ?? '';
  return selector.length <= BOUNDS.selectorLength ? selector : undefined;
}
