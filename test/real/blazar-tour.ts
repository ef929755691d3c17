import { expect } from 'vitest';
import type { commandsOf } from './blazar-shells.ts';

type Commands = Awaited<ReturnType<typeof commandsOf>>;

const NETWORK = '81fabec7-00ae-497a-b485-72f4bf187d3e';
const YEAR = new Date().getUTCFullYear() + 1;

async function addHost({ json, text }: Commands, name: string) {
  const sizes = ['vcpus=8', 'memory_mb=32768', 'local_gb=100', 'rack=r1'].flatMap((extra) => [
    '--extra',
    extra,
  ]);
  const { id } = await json('host-create', name, ...sizes);
  await text('host-update', name, '--extra', `owner=${name}`);
  expect(await json('host-show', id)).toMatchObject({ hypervisor_hostname: name, vcpus: 8, owner: name });
  expect(await json('host-list')).toContainEqual(expect.objectContaining({ id, memory_mb: 32768 }));
  await text('host-property-set', 'owner', '--public');
  expect(await text('host-property-show', 'owner')).toContain(name);
  expect(await json('host-property-list', '--detail')).toContainEqual({
    property: 'rack',
    private: false,
    property_values: ['r1'],
  });
}

async function addAddress({ json }: Commands, address: string) {
  const { id } = await json('floatingip-create', NETWORK, address);
  expect(await json('floatingip-show', id)).toMatchObject({ floating_ip_address: address });
  expect(await json('floatingip-list')).toContainEqual(
    expect.objectContaining({ id, floating_network_id: NETWORK }),
  );
  return id as string;
}

/** Every command of one client, on a host, an address and a lease that it makes and removes. */
export async function tour(commands: Commands, name: string, address: string) {
  const { json, text, run } = commands;
  await addHost(commands, name);
  const addressId = await addAddress(commands, address);
  const request = [
    ...['--start-date', `${YEAR}-03-01 10:00`, '--end-date', `${YEAR}-03-02 10:00`],
    ...[
      '--reservation',
      `resource_type=physical:host,min=1,max=1,resource_properties=["==","$owner","${name}"]`,
    ],
    ...[
      '--reservation',
      `resource_type=virtual:floatingip,network_id=${NETWORK},required_floatingips=["${address}"]`,
    ],
  ];
  const { id } = await json('lease-create', ...request, name);
  const refused = await run('lease-create', ...request, 'second');
  expect(refused).toMatchObject({ code: 1, err: expect.stringContaining('Not enough') });
  await text('lease-update', name, '--prolong-for', '1d');
  expect(await json('lease-show', id)).toMatchObject({
    name,
    status: 'PENDING',
    end_date: `${YEAR}-03-03T10:00:00.000000`,
  });
  expect(await json('lease-list')).toContainEqual(expect.objectContaining({ id, name }));
  await text('lease-delete', name);
  await text('floatingip-delete', addressId);
  await text('host-delete', name);
}

/** The Python client books instances and a flavor, and prints what it then reads. `connect` is the arguments of `Client`. */
export const pythonTour = (name: string, connect: string) => `
import json, os
from blazarclient.client import Client
from keystoneauth1 import identity, session
client = Client(1, ${connect})
host = client.host.create('${name}', vcpus=8, memory_mb=32768, local_gb=100, owner='${name}')
instances = dict(resource_type='virtual:instance', vcpus=2, memory_mb=4096, disk_gb=10, amount=2, affinity=None,
                 resource_properties='["==", "$owner", "${name}"]')
flavored = dict(resource_type='flavor:instance', flavor_id='m1.small', amount=1, affinity=None)
lease = client.lease.create('${name}', 'now', '${YEAR}-03-02 10:00', [instances], [])
second = client.lease.create('flavored', 'now', '${YEAR}-03-02 10:00', [flavored], [])
client.lease.update(lease['id'], reservations=[dict(id=lease['reservations'][0]['id'], amount=3)])
print(json.dumps([client.lease.get(lease['id']), second]))
client.lease.delete(second['id'])
client.lease.delete(lease['id'])
assert lease['id'] not in [each['id'] for each in client.lease.list()]
client.host.delete(host['id'])
`;
