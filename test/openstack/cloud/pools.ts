// Puts things in the driver's pool, with the commands that the manual gives an operator.
import { type Cloud, until } from './index.ts';

export async function poolAddresses({ admin, externalNetwork }: Cloud, range: string) {
  const [subnet] = (await admin.call('network', 'GET', `/v2.0/subnets?network_id=${externalNetwork}`))
    .subnets;
  await admin.openstack('subnet', 'set', '--tag', `freepool:${range}`, subnet.id);
}

export function poolVolumeType({ admin }: Cloud, name: string, visibility = '--private') {
  return admin.openstack(
    'volume',
    'type',
    'create',
    visibility,
    '--property',
    'leasehold:pool=freepool',
    name,
  );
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
  await admin.openstack('baremetal', 'node', 'add', 'trait', name, 'CUSTOM_LEASEHOLD_FREEPOOL');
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
