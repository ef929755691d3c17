import { plainResources, type Resources } from '../../model/values/amounts.ts';
import { providerName } from '../../model/wire/names.ts';
import { FIRST_HOST_ID } from '../translation/dates-and-ids.ts';
import { hostValues, isBuiltIn, LABEL_FIELDS, resourcesOf, SIZES } from '../translation/hosts.ts';
import { fetchList, sendChange } from './endpoint.ts';
import type { ImportRun } from './report.ts';
import { type Host, hostSchema, type SourceSite } from './source-site.ts';

/** A selector would read these in place of a label of the same name. */
const RESERVED_KEYS = ['name', ...Object.values(SIZES).map(({ className }) => className)];

/** The hosts that were imported. */
export interface Hosts {
  /** The name of each host, by the id that it had in Blazar. */
  readonly names: Map<string, string>;
  /** The plain amounts of each host, by name. */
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

/** Returns the Blazar id to ask for, or undefined if the host already has it or cannot get it. */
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

/**
 * Returns the fields that an existing host lacks. It keeps the values that it has, and the report notes those
 * that differ.
 */
function missingFields(
  { report }: ImportRun,
  stored: Host,
  fields: [string, unknown][],
): [string, unknown][] {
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

/** Imports one host, and returns the reason if it is refused. */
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
  const fields = stored ? missingFields(run, stored, all) : all;
  if (run.report.dryRun) return undefined;
  const body = { ...Object.fromEntries(fields), name, id };
  const cause = id || fields.length > 0 ? await sendChange(run.target, 'POST', '/os-hosts', body) : undefined;
  if (!cause && !host.reservable && (stored?.reservable ?? true))
    await run.client.providers.update(name, { status: 'draining' });
  return cause;
}

export async function copyHosts(run: ImportRun, site: SourceSite): Promise<Hosts> {
  const { report } = run;
  const present = (await fetchList(run.target, '/os-hosts', 'hosts')).map((host) => hostSchema.parse(host));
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
