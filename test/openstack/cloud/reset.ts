import { HOSTS, IRONIC_HOST, type StartedCloud } from './layout.ts';
import { type Session, until } from './rest.ts';

type Listed = Record<string, string>;

async function removeWorkloads({ call, request }: Session) {
  // A stack cannot be deleted once the Leasehold that has its lease is gone, so Heat is told to forget it.
  for (const { stack_name, id } of (await call('orchestration', 'GET', '/stacks')).stacks)
    await call('orchestration', 'DELETE', `/stacks/${stack_name}/${id}/abandon`);
  await until(async () => {
    const { servers } = await call('compute', 'GET', '/servers?all_tenants=1');
    for (const { id } of servers) await request('compute', 'DELETE', `/servers/${id}`);
    return servers.length === 0;
  });
  await until(async () => {
    const { volumes } = await call('volumev3', 'GET', '/volumes?all_tenants=1');
    for (const { id } of volumes)
      await request('volumev3', 'POST', `/volumes/${id}/action`, { 'os-force_delete': {} });
    return volumes.length === 0;
  });
}

async function resetNova(cloud: StartedCloud, { call }: Session) {
  const compute = (method: string, path: string, body?: object) => call('compute', method, path, body);
  for (const { id, hosts } of (await compute('GET', '/os-aggregates')).aggregates) {
    for (const host of hosts) await compute('POST', `/os-aggregates/${id}/action`, { remove_host: { host } });
    await compute('DELETE', `/os-aggregates/${id}`);
  }
  for (const { id } of (await compute('GET', '/flavors?is_public=None')).flavors)
    if (id !== cloud.flavor) await compute('DELETE', `/flavors/${id}`);
  for (const { id, status, forced_down } of (await compute('GET', '/os-services?binary=nova-compute'))
    .services)
    if (status !== 'enabled' || forced_down)
      await compute('PUT', `/os-services/${id}`, { status: 'enabled', forced_down: false });
}

async function resetPlacement({ call, request }: Session) {
  const { resource_providers } = await call('placement', 'GET', '/resource_providers');
  for (const { uuid, name, parent_provider_uuid } of resource_providers as Listed[]) {
    const path = `/resource_providers/${uuid}`;
    if (parent_provider_uuid) await call('placement', 'DELETE', path);
    if (!HOSTS.includes(name!)) continue;
    await until(async () => {
      const memory = await call('placement', 'GET', `${path}/inventories/MEMORY_MB`);
      if (memory.allocation_ratio === 1) return true;
      return call('placement', 'PUT', `${path}/inventories/MEMORY_MB`, { ...memory, allocation_ratio: 1 });
    });
  }
  // A class that a node still has is refused, and is harmless.
  for (const { name } of (await call('placement', 'GET', '/resource_classes')).resource_classes)
    if (name.startsWith('CUSTOM_')) await request('placement', 'DELETE', `/resource_classes/${name}`);
}

async function removeNodes({ call }: Session) {
  for (const { uuid } of (await call('baremetal', 'GET', '/v1/nodes')).nodes) {
    // Maintenance lets a node be deleted in any state.
    await call('baremetal', 'PUT', `/v1/nodes/${uuid}/maintenance`, {});
    await until(async () => (await call('baremetal', 'DELETE', `/v1/nodes/${uuid}`)) === '');
  }
  await until(async () => {
    const { hypervisors } = await call('compute', 'GET', '/os-hypervisors');
    return hypervisors.length === HOSTS.length;
  }).catch(() => Promise.reject(new Error(`${IRONIC_HOST} still lists nodes that were deleted`)));
}

async function resetTheRest(cloud: StartedCloud, { call }: Session) {
  for (const { id } of (await call('network', 'GET', '/v2.0/floatingips')).floatingips)
    await call('network', 'DELETE', `/v2.0/floatingips/${id}`);
  for (const { id, device_owner } of (await call('network', 'GET', '/v2.0/ports')).ports)
    if (!device_owner.startsWith('network:')) await call('network', 'DELETE', `/v2.0/ports/${id}`);
  for (const { id } of (await call('network', 'GET', '/v2.0/subnets')).subnets)
    await call('network', 'DELETE', `/v2.0/subnets/${id}/tags`);
  for (const project of Object.values(cloud.projects))
    await call('network', 'PUT', `/v2.0/quotas/${project}`, { quota: { floatingip: 50 } });
  for (const { id } of (await call('image', 'GET', '/v2/images?visibility=all&limit=1000')).images)
    if (id !== cloud.image) await call('image', 'DELETE', `/v2/images/${id}`);
  for (const project of Object.values(cloud.projects))
    await call('volumev3', 'DELETE', `/os-quota-sets/${project}`);
  for (const { id, name } of (await call('volumev3', 'GET', '/types?is_public=None')).volume_types)
    if (name !== '__DEFAULT__') await call('volumev3', 'DELETE', `/types/${id}`);
}

/** Removes all that a test or a driver made, so that a failed test does not spoil the next. */
export async function resetCloud(cloud: StartedCloud, admin: Session) {
  await removeWorkloads(admin);
  await resetNova(cloud, admin);
  await resetPlacement(admin);
  await removeNodes(admin);
  await resetTheRest(cloud, admin);
}
