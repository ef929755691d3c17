import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { formatStamp } from '../../src/blazar/translation/dates-and-ids.ts';
import { scratchFolder } from '../support/scratch.ts';
import { useCloud } from './cloud/index.ts';
import { type CloudSite, startSite } from './cloud/site.ts';

const cloud = useCloud();
const alice = cloud.login('alice');
let site: CloudSite;

const inMinutes = (minutes: number) => formatStamp(Math.floor(Date.now() / 1000) + 60 * minutes).slice(0, 16);

beforeAll(async () => {
  await cloud.reset();
  site = await startSite(cloud);
});

afterAll(() => site?.stop());

it("books and frees a host with an ordinary member's stack", async () => {
  await site.admin.providers.put('host', { resources: { cpu: 8 } });
  const reservation = {
    resource_type: 'physical:host',
    min: 1,
    max: 1,
    hypervisor_properties: '',
    resource_properties: '',
  };
  const properties = {
    name: 'lab',
    start_date: inMinutes(0),
    end_date: inMinutes(60),
    reservations: [reservation],
  };
  const template = join(scratchFolder(), 'stack.json');
  const resources = { lease: { type: 'OS::Blazar::Lease', properties } };
  writeFileSync(template, JSON.stringify({ heat_template_version: '2021-04-16', resources }));
  const leases = async () => (await site.admin.leases.list({ name: 'lab' })).items;

  await alice.openstack('stack', 'create', '--wait', '--template', template, 'lab');
  expect(await leases()).toMatchObject([{ project: 'alice', status: 'active' }]);
  await alice.openstack('stack', 'delete', '--wait', '--yes', 'lab');
  expect((await leases()).filter(({ status }) => status === 'active')).toEqual([]);
});
