// Finds the driver's login as the `openstack` command does: in clouds.yaml, or in the OS_* variables.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { FAILSAFE_SCHEMA, load, Type, YAMLException } from 'js-yaml';
import { decodeText } from '../../../importers/decode.ts';
import { usageFailure } from '../../../terminal/failure.ts';
import type { Environment } from '../../../terminal/terminal.ts';
import { messageOf } from '../../loop/backend.ts';

export interface TlsSettings {
  readonly ca?: string | undefined;
  readonly cert?: string | undefined;
  readonly key?: string | undefined;
  readonly rejectUnauthorized: boolean;
}

export interface Credentials {
  /** Keystone's address, ending in `/v3`. */
  readonly authUrl: string;
  /** The `auth` object of a request for a token. */
  readonly auth: object;
  readonly region?: string | undefined;
  readonly interface: string;
  /** Addresses to use in place of the catalog's, by service type. */
  readonly endpoints: ReadonlyMap<string, string>;
  readonly tls: TlsSettings;
}

/** A cloud's settings under the names of clouds.yaml, with those of its `auth` among them. */
type Settings = Readonly<Record<string, string | undefined>>;

/** Every value is read as text, so that a password such as `0123` or `no` stays what was typed. */
const SCHEMA = FAILSAFE_SCHEMA.extend({
  implicit: [new Type('tag:yaml.org,2002:merge', { kind: 'scalar', resolve: (text) => text === '<<' })],
});
const ENDPOINT_OVERRIDE = /^(.+)_endpoint_override$/;
const YES = /^(?:true|yes|on|1)$/i;
const NO = /^(?:false|no|off|0)$/i;

function entriesOf(value: unknown): [string, unknown][] {
  return typeof value === 'object' && value !== null ? Object.entries(value) : [];
}

function readClouds(path: string): Map<string, unknown> {
  try {
    const file = load(decodeText(readFileSync(path)).text, { schema: SCHEMA, json: true });
    return new Map(entriesOf(new Map(entriesOf(file)).get('clouds')));
  } catch (error) {
    // A YAML error's own message quotes the file, which holds secrets.
    const cause =
      error instanceof YAMLException ? `line ${error.mark.line + 1} is not YAML` : messageOf(error);
    throw usageFailure(`Cannot read ${path}: ${cause}`);
  }
}

function findFile(env: Environment, name: string, chosen: string | undefined): string | undefined {
  if (chosen) return chosen;
  const config = env.XDG_CONFIG_HOME || (env.HOME && join(env.HOME, '.config'));
  const folders = ['.', ...(config ? [join(config, 'openstack')] : []), '/etc/openstack'];
  return folders
    .flatMap((folder) => [join(folder, `${name}.yaml`), join(folder, `${name}.yml`)])
    .find((path) => existsSync(path));
}

function settingsOfCloud(cloud: unknown): Settings {
  const own = entriesOf(cloud);
  const all = [...own, ...entriesOf(new Map(own).get('auth'))];
  return Object.fromEntries(
    all.flatMap(([key, value]) => (typeof value === 'string' ? [[key.replaceAll('-', '_'), value]] : [])),
  );
}

function settingsInFiles(env: Environment, name: string): Settings {
  const path = findFile(env, 'clouds', env.OS_CLIENT_CONFIG_FILE);
  if (path === undefined)
    throw usageFailure(
      `Found no clouds.yaml for the cloud "${name}"; put it in ~/.config/openstack or /etc/openstack, or set OS_CLIENT_CONFIG_FILE`,
    );
  const clouds = readClouds(path);
  if (!clouds.has(name))
    throw usageFailure(`${path} has no cloud "${name}" (it has: ${[...clouds.keys()].join(', ') || 'none'})`);
  const secure = findFile(env, 'secure', env.OS_CLIENT_SECURE_FILE);
  return {
    ...settingsOfCloud(clouds.get(name)),
    ...(secure && settingsOfCloud(readClouds(secure).get(name))),
  };
}

function settingsInEnvironment(env: Environment): Settings {
  const given = Object.entries(env).filter(([key, value]) => key.startsWith('OS_') && value);
  return Object.fromEntries(given.map(([key, value]) => [key.slice('OS_'.length).toLowerCase(), value]));
}

/** Returns how a request for a token names a user or a project: by its id, or by its name and domain. */
function referenceTo(kind: 'user' | 'project', settings: Settings): object | undefined {
  const { username, project_name, tenant_name, tenant_id, default_domain } = settings;
  const id = settings[`${kind}_id`] ?? (kind === 'project' ? tenant_id : undefined);
  const name = kind === 'user' ? username : (project_name ?? tenant_name);
  if (id) return { id };
  const domainId = settings[`${kind}_domain_id`];
  const domainName = settings[`${kind}_domain_name`] ?? settings.domain_name;
  const domain =
    domainName && !domainId
      ? { name: domainName }
      : { id: domainId ?? settings.domain_id ?? default_domain ?? 'default' };
  return name ? { name, domain } : undefined;
}

function authOf(settings: Settings, missing: (key: string) => never): object {
  const { application_credential_id: id, application_credential_secret: secret } = settings;
  const type = settings.auth_type ?? (secret || id ? 'v3applicationcredential' : 'password');
  const user = (): object => referenceTo('user', settings) ?? missing('username');
  if (type === 'v3applicationcredential') {
    const name = settings.application_credential_name;
    const which = name && !id ? { name, user: user() } : { id: id ?? missing('application_credential_id') };
    const credential = { ...which, secret: secret ?? missing('application_credential_secret') };
    return { identity: { methods: ['application_credential'], application_credential: credential } };
  }
  if (type !== 'password' && type !== 'v3password')
    throw usageFailure(
      `The driver cannot renew a login of the type "${type}"; give it a password or an application credential`,
    );
  const password = { user: { ...user(), password: settings.password ?? missing('password') } };
  const project = referenceTo('project', settings) ?? missing('project_name');
  return { identity: { methods: ['password'], password }, scope: { project } };
}

function tlsOf(settings: Settings): TlsSettings {
  const read = (key: string): string | undefined => {
    const path = settings[key];
    try {
      return path ? readFileSync(path, 'utf8') : undefined;
    } catch (error) {
      throw usageFailure(`Cannot read the cloud’s ${key}: ${messageOf(error)}`);
    }
  };
  const cert = read('cert');
  const rejectUnauthorized = !NO.test(settings.verify ?? '') && !YES.test(settings.insecure ?? '');
  return { ca: read('cacert'), cert, key: read('key') ?? cert, rejectUnauthorized };
}

/** Returns the login of the named cloud, or of `OS_CLOUD`. With neither, it reads the OS_* variables. */
export function findCredentials(env: Environment, chosenCloud?: string): Credentials {
  const name = chosenCloud ?? (env.OS_CLOUD || undefined);
  const settings = name === undefined ? settingsInEnvironment(env) : settingsInFiles(env, name);
  const missing = (key: string): never => {
    throw usageFailure(
      name === undefined
        ? `OS_${key.toUpperCase()} is not set; source an administrator’s openrc file, or give --os-cloud NAME`
        : `The cloud "${name}" has no ${key}; add it under "auth" in clouds.yaml`,
    );
  };
  const url = (settings.auth_url ?? missing('auth_url')).trim();
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url))
    throw usageFailure(
      'The cloud’s auth_url is not an address; write it like https://cloud.example.org:5000/v3',
    );
  const overrides = Object.entries(settings).flatMap(([key, address]) => {
    const type = ENDPOINT_OVERRIDE.exec(key)?.[1];
    return type && address ? [[type.replaceAll('_', '-'), address] as const] : [];
  });
  return {
    authUrl: `${url.replace(/\/+$/, '').replace(/\/v(?:3|2\.0)$/, '')}/v3`,
    auth: authOf(settings, missing),
    region: settings.region_name,
    interface: (settings.interface ?? settings.endpoint_type ?? 'public').replace(/URL$/, ''),
    endpoints: new Map(overrides),
    tls: tlsOf(settings),
  };
}
