import { ParseError } from '../../model/refusal.ts';
import { type ProjectMap, parseProjectMap } from './projects.ts';

export interface KeystoneSettings {
  /** It ends in `/v3`. */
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

/** Undefined if the site has no Keystone. */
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
