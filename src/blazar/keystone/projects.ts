import { ParseError } from '../../model/refusal.ts';
import { accountName } from '../../model/wire/names.ts';

/** Leasehold's project for a Keystone project's id. */
export type ProjectMap = ReadonlyMap<string, string>;

const GENERATED_ID = /^[\da-f]{8}(-?[\da-f]{4}){3}-?[\da-f]{12}$/;

/** Reads `ID=PROJECT` pairs, parted by commas or white space. `source` is where the text came from. */
export function parseProjectMap(source: string, text: string): ProjectMap {
  const map = new Map<string, string>();
  for (const pair of text.split(/[\s,]+/).filter(Boolean)) {
    const [, id = '', project = ''] = /^([^=]+)=(.*)$/.exec(pair) ?? [];
    if (!accountName.safeParse(project).success)
      throw new ParseError(
        `${source}: ${JSON.stringify(pair)} is not a Keystone project's id, "=" and a project's name`,
      );
    if (map.has(id)) throw new ParseError(`${source}: ${JSON.stringify(id)} is given twice; keep one`);
    map.set(id, project);
  }
  return map;
}

/**
 * A Keystone project's name never counts, since whoever manages a domain may choose it. A random id names a
 * project of its own; any other could be the name of one that exists, and so has to be mapped.
 */
export function projectOf(map: ProjectMap, id: string): string | undefined {
  return map.get(id) ?? (GENERATED_ID.test(id) ? id : undefined);
}
