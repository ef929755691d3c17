import { createHash } from 'node:crypto';

/** Ids shaped like UUIDs, the same for the same seed. */
export function seededIds(seed: number | string = 1) {
  let count = 0;
  return () =>
    createHash('md5')
      .update(`${seed} ${count++}`)
      .digest('hex')
      .replace(/(.{8})(.{4}).(.{3}).(.{3})/, '$1-$2-4$3-8$4-');
}
