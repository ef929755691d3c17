// The rules for spreading GPUs over hosts, which the server and the page share.

/** The label keys that inventories, Kubernetes and Slurm use for a GPU's model, the most likely first. */
const MODEL_KEYS = [
  /^gpu[._-]?(?:model|type|product)$/i,
  /gpu[._-](?:model|type|product)$|accelerator$/i,
  /^model$/i,
];

/** Returns the one of these labels that best names a GPU's model. */
export function modelLabelAmong<T extends { readonly key: string }>(labels: readonly T[]): T | undefined {
  return MODEL_KEYS.map((pattern) => labels.find(({ key }) => pattern.test(key))).find(Boolean);
}

/**
 * Splits GPUs into parts that differ by one at the most, the larger first.
 *
 * @example
 * evenParts(13, 2); // [{ count: 1, gpus: 7 }, { count: 1, gpus: 6 }]
 */
export function evenParts(total: number, parts: number): { count: number; gpus: number }[] {
  const [each, larger] = [Math.floor(total / parts), total % parts];
  return [
    { count: larger, gpus: each + 1 },
    { count: parts - larger, gpus: each },
  ].filter(({ count }) => count > 0);
}
