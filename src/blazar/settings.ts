import { ParseError } from '../model/refusal.ts';
import { groupBy } from '../model/values/lists.ts';
import { accountName } from '../model/wire/names.ts';
import type { Flavor } from './translation/flavors.ts';

/** Maps the id of a Keystone project to the name of a Leasehold project. */
export type ProjectMap = ReadonlyMap<string, string>;

const GENERATED_ID = /^[\da-f]{8}(-?[\da-f]{4}){3}-?[\da-f]{12}$/;

/**
 * Reads `ID=PROJECT` pairs, separated by commas or white space. `source` is the variable or flag to name in
 * an error.
 */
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
 * Returns the Leasehold project for a Keystone project's id. A Keystone project's name is never used, because
 * whoever manages a domain may choose it.
 * - A generated id that is not mapped is itself the project's name.
 * - Any other id must be mapped, because it could be the name of an existing project.
 */
export function projectOf(map: ProjectMap, id: string): string | undefined {
  return map.get(id) ?? (GENERATED_ID.test(id) ? id : undefined);
}

/** Returns the inverse of `projectOf`: the Keystone ids that map to a project, in the order of the map. */
export function keystoneIdsBy(map: ProjectMap = new Map()): (project: string) => string[] {
  const mapped = groupBy([...map], ([, project]) => project);
  return (project) => [
    ...(mapped.get(project) ?? []).map(([id]) => id),
    ...(GENERATED_ID.test(project) && !map.has(project) ? [project] : []),
  ];
}

export interface BlazarSettings {
  /** The flavors that a `flavor:instance` reservation may name. */
  readonly flavors?: readonly Flavor[] | undefined;
  /** The Keystone whose tokens the Blazar API takes, beside Leasehold's own. */
  readonly keystone?: KeystoneSettings | undefined;
}

export interface KeystoneSettings {
  /** Keystone's address, which ends in `/v3`. */
  readonly url: string;
  readonly projects: ProjectMap;
  /** The id of the Keystone project whose `admin` role makes an administrator. */
  readonly adminProjectId: string | undefined;
}

function urlOf(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || url.search || url.hash)
    throw new ParseError(
      'LEASEHOLD_KEYSTONE_URL is not a plain address; write it like https://keystone.example.org:5000/v3',
    );
  return `${url.origin}${url.pathname.replace(/(\/v3)?\/*$/, '')}/v3`;
}

/** Reads the Keystone settings. Returns undefined if the site has no Keystone. */
export function keystoneSettingsIn(
  env: Readonly<Record<string, string | undefined>>,
): KeystoneSettings | undefined {
  const [url, projects, adminProjectId] = ['URL', 'PROJECTS', 'ADMIN_PROJECT_ID'].map(
    (name) => env[`LEASEHOLD_KEYSTONE_${name}`]?.trim() || undefined,
  );
  if (url)
    return {
      url: urlOf(url),
      projects: parseProjectMap('LEASEHOLD_KEYSTONE_PROJECTS', projects ?? ''),
      adminProjectId,
    };
  if (projects || adminProjectId)
    throw new ParseError(
      "LEASEHOLD_KEYSTONE_URL is not set; give Keystone's address, or unset the other LEASEHOLD_KEYSTONE_ variables",
    );
  return undefined;
}
