// Puts things in the driver's pool, with the commands that the manual gives an operator.
import type { Cloud } from './index.ts';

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
