import { plainResources, type Resources } from '../../model/values/amounts.ts';
import { providerName } from '../../model/wire/names.ts';
import { FIRST_HOST_ID } from '../translation/dates-and-ids.ts';
import { hostValues, isBuiltIn, LABEL_FIELDS, resourcesOf, SIZES } from '../translation/hosts.ts';
import { change, list } from './endpoint.ts';
import type { ImportRun } from './report.ts';
import { type Host, hostSchema, type SourceSite } from './source-site.ts';

/** A selector would read these in place of a label of the same name. */
const RESERVED_KEYS = ['name', ...Object.values(SIZES).map(({ className }) => className)];

/** The hosts that came over. */
export interface Hosts {
  /** By the id that each had in Blazar. */
  readonly names: Map<string, string>;
  /** By name, in plain amounts. */
  readonly sizes: Map<string, Resources>;
}

function aboutHost(host: Host): string {
  return `host ${host.hypervisor_hostname}`;
}

function sizesOf({ vcpus, memory_mb, local_gb }: Host): Record<string, number> {
  return { vcpus, memory_mb, local_gb };
}

function propertiesOf({ report }: ImportRun, host: Host): [string, unknown][] {
  return Object.entries(host).filter(([key, value]) => {
    if (value === null || (isBuiltIn(key) && !LABEL_FIELDS.includes(key))) return false;
    const cause = RESERVED_KEYS.includes(key)
      ? 'the name is reserved'
      : hostValues.safeParse({ [key]: value }).error?.issues[0]?.message;
    if (cause)
      report.leftOut.push({
        about: `property ${key} of ${aboutHost(host)}`,
        message: `It cannot be a label (${cause})`,
      });
    return !cause;
  });
}

/** The id to ask for, unless the host has it already or cannot. */
function idToKeep(
  { report }: ImportRun,
  host: Host,
  stored: Host | undefined,
  takenIds: ReadonlySet<string>,
): string | undefined {
  if (stored?.id === host.id) return undefined;
  const isOwn = (id: string): boolean => /^\d+$/.test(id) && Number(id) < FIRST_HOST_ID;
  if (isOwn(host.id) && !takenIds.has(host.id) && !(stored && isOwn(stored.id))) return host.id;
  const message = `It has another id here, since ${host.id} is taken or not a number below ${FIRST_HOST_ID}`;
  report.notes.push({ about: aboutHost(host), message });
  return undefined;
}

/** What a host that is here already lacks. What it has stays, and is noted where it differs. */
function lackedBy({ report }: ImportRun, stored: Host, fields: [string, unknown][]): [string, unknown][] {
  const has = (key: string): boolean =>
    Object.hasOwn(stored, key) && stored[key] !== null && !(key === 'hypervisor_version' && !stored[key]);
  const differing = fields.filter(([key, value]) => has(key) && String(stored[key]) !== String(value));
  if (differing.length > 0)
    report.notes.push({
      about: aboutHost(stored),
      message: `It keeps its own ${differing.map(([key]) => key).join(', ')}`,
    });
  return fields.filter(([key]) => !has(key));
}

/** Gives why it was refused, if it was. */
async function copyHost(
  run: ImportRun,
  host: Host,
  stored: Host | undefined,
  takenIds: ReadonlySet<string>,
): Promise<string | undefined> {
  const name = host.hypervisor_hostname;
  const fault = providerName.safeParse(name).error?.issues[0]?.message;
  if (fault) return `Its name will not do (${fault})`;
  const id = idToKeep(run, host, stored, takenIds);
  const all = [...Object.entries(sizesOf(host)), ...propertiesOf(run, host)];
  const fields = stored ? lackedBy(run, stored, all) : all;
  if (run.report.dryRun) return undefined;
  const body = { ...Object.fromEntries(fields), name, id };
  const cause = id || fields.length > 0 ? await change(run.target, 'POST', '/os-hosts', body) : undefined;
  if (!cause && !host.reservable && (stored?.reservable ?? true))
    await run.client.providers.update(name, { status: 'draining' });
  return cause;
}

export async function copyHosts(run: ImportRun, site: SourceSite): Promise<Hosts> {
  const { report } = run;
  const present = (await list(run.target, '/os-hosts', 'hosts')).map((host) => hostSchema.parse(host));
  const byName = new Map(present.map((host) => [host.hypervisor_hostname, host]));
  const takenIds = new Set(present.map(({ id }) => id));
  const hosts: Hosts = { names: new Map(), sizes: new Map() };
  for (const host of site.hosts) {
    const name = host.hypervisor_hostname;
    const stored = byName.get(name);
    const message = hosts.sizes.has(name)
      ? `Host ${host.id} is the second of this name`
      : await copyHost(run, host, stored, takenIds);
    if (message) {
      report.leftOut.push({ about: aboutHost(host), message });
      continue;
    }
    report.hosts[stored ? 'present' : 'added'].push(name);
    hosts.names.set(host.id, name);
    hosts.sizes.set(name, plainResources(resourcesOf(stored ?? host)));
  }
  if (site.hosts.some((host) => (host.service_name ?? host.hypervisor_hostname) !== host.hypervisor_hostname))
    report.notes.push({ about: 'hosts', message: 'A service_name is the hypervisor_hostname here' });
  return hosts;
}
