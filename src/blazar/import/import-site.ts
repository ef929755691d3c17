import { floatingIpRequest } from '../translation/requests.ts';
import { fetchList, sendChange } from './endpoint.ts';
import { copyHosts } from './hosts.ts';
import { copyLeases } from './leases.ts';
import type { ImportRun } from './report.ts';
import { type FloatingIp, floatingIpSchema, type SourceSite } from './source-site.ts';

/** Imports one floating IP, and returns the reason if it is refused. */
async function addFloatingIp({ report, target }: ImportRun, ip: FloatingIp): Promise<string | undefined> {
  if (!ip.reservable) return 'Blazar says that it is not reservable; add it once it is';
  const { data, error } = floatingIpRequest.safeParse(ip);
  if (error) return `It will not do (${error.issues[0]?.message})`;
  return report.dryRun ? undefined : sendChange(target, 'POST', '/floatingips', data);
}

async function copyFloatingIps(run: ImportRun, { floatingIps }: SourceSite): Promise<void> {
  const { report } = run;
  const keyOf = (ip: FloatingIp): string => `${ip.floating_network_id} ${ip.floating_ip_address}`;
  const stored = await fetchList(run.target, '/floatingips', 'floatingips');
  const present = new Set(stored.map((ip) => keyOf(floatingIpSchema.parse(ip))));
  for (const ip of floatingIps) {
    const isPresent = present.has(keyOf(ip));
    const message = isPresent ? undefined : await addFloatingIp(run, ip);
    if (message) report.leftOut.push({ about: `floating IP ${ip.floating_ip_address}`, message });
    else report.floatingIps[isPresent ? 'present' : 'added'].push(ip.floating_ip_address);
  }
}

async function hideProperties(
  { report, target }: ImportRun,
  { privateProperties }: SourceSite,
): Promise<void> {
  for (const name of privateProperties) {
    const about = `property ${name}`;
    const path = `/os-hosts/properties/${encodeURIComponent(name)}`;
    const refusal = report.dryRun ? undefined : await sendChange(target, 'PATCH', path, { private: true });
    report.notes.push({
      about,
      message: refusal ?? "It is private in Blazar's API only: /api/v1 shows every label",
    });
  }
}

/**
 * Adds to Leasehold what it lacks of a Blazar site, and fills in the run's report. Each record goes in whole
 * or not at all.
 */
export async function importSite(run: ImportRun, site: SourceSite): Promise<void> {
  run.report.leftOut.push(...site.unreadable);
  run.report.notes.push(...site.notes);
  const hosts = await copyHosts(run, site);
  await hideProperties(run, site);
  await copyFloatingIps(run, site);
  await copyLeases(run, site, hosts);
}
