// Puts things in the driver's pool, with the calls that the manual's commands make.
import { type Cloud, until } from './index.ts';

export async function poolAddresses({ admin, externalNetwork }: Cloud, range: string) {
  const [subnet] = (await admin.call('network', 'GET', `/v2.0/subnets?network_id=${externalNetwork}`))
    .subnets;
  await admin.call('network', 'PUT', `/v2.0/subnets/${subnet.id}/tags/freepool:${range}`);
}

/** Returns the new type's id. */
export async function poolVolumeType({ admin }: Cloud, name: string, isPublic = false): Promise<string> {
  const extra_specs = { 'leasehold:pool': 'freepool' };
  const volume_type = { name, extra_specs, 'os-volume-type-access:is_public': isPublic };
  return (await admin.call('volumev3', 'POST', '/types', { volume_type })).volume_type.id;
}

/** Enrols a node in the pool, and leaves it `manageable`. Returns its id. */
export async function poolNode({ admin }: Cloud, name: string, resource_class = 'gold'): Promise<string> {
  const properties = { cpus: 64, memory_mb: 262_144, local_gb: 900 };
  const { uuid } = await admin.call('baremetal', 'POST', '/v1/nodes', {
    name,
    driver: 'fake-hardware',
    resource_class,
    properties,
  });
  await admin.call('baremetal', 'PUT', `/v1/nodes/${uuid}/traits/CUSTOM_LEASEHOLD_FREEPOOL`);
  await admin.call('baremetal', 'PUT', `/v1/nodes/${uuid}/states/provision`, { target: 'manage' });
  await until(
    async () => (await admin.call('baremetal', 'GET', `/v1/nodes/${uuid}`)).provision_state === 'manageable',
  );
  // Real hardware tells Ironic whether it is on. The fake has to be told.
  await until(
    async () =>
      (await admin.call('baremetal', 'PUT', `/v1/nodes/${uuid}/states/power`, { target: 'power off' })) ===
      '',
  );
  await until(async () => (await admin.call('baremetal', 'GET', `/v1/nodes/${uuid}`)).power_state);
  return uuid;
}
