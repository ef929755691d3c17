import { once } from 'node:events';
import { mkdtempSync, realpathSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { freePort } from '../../support/ports.ts';
import {
  CATALOG,
  descriptionFile,
  HOSTS,
  IRONIC_HOST,
  type Layout,
  LISTENERS,
  MEMBERS,
  PASSWORD,
  REGION,
  type StartedCloud,
} from './layout.ts';
import { launch, stopCloud } from './programs.ts';
import { logIn, type Session, until } from './rest.ts';
import { writeSettings } from './settings.ts';

const listening = (port: number) =>
  until(async () => {
    const socket = connect(port, '127.0.0.1');
    await once(socket, 'connect');
    return socket.destroy();
  });

/** Fills the catalog, and adds the members. Returns the ids of all projects. */
async function fillKeystone({ ports }: Layout, { call, projectId }: Session) {
  const create = async (kind: string, fields: object): Promise<string> =>
    (await call('identity', 'POST', `/${kind}s`, { [kind]: fields }))[kind].id;
  for (const [type, path] of Object.entries(CATALOG).filter(([type]) => type !== 'identity')) {
    const service_id = await create('service', { type, name: type });
    const url = `http://127.0.0.1:${ports[type]}${path}`;
    await create('endpoint', { service_id, interface: 'public', region_id: REGION, url });
  }
  const [role] = (await call('identity', 'GET', '/roles?name=member')).roles;
  const projects = { admin: projectId } as StartedCloud['projects'];
  for (const name of MEMBERS) {
    projects[name] = await create('project', { name, domain_id: 'default' });
    const user = await create('user', { name, password: PASSWORD, domain_id: 'default' });
    await call('identity', 'PUT', `/projects/${projects[name]}/users/${user}/roles/${role.id}`);
  }
  return projects;
}

async function addImage({ call }: Session): Promise<string> {
  const fields = { name: 'tiny', disk_format: 'raw', container_format: 'bare', visibility: 'public' };
  const { id } = await call('image', 'POST', '/v2/images', fields);
  await call('image', 'PUT', `/v2/images/${id}/file`, 'x'.repeat(1024), {
    'content-type': 'application/octet-stream',
  });
  return id;
}

async function addNetwork({ call }: Session, network: object, subnet: object): Promise<string> {
  // Neutron answers `GET /ports` with a 500 until someone has listed the networks.
  await call('network', 'GET', '/v2.0/networks');
  const { id } = (await call('network', 'POST', '/v2.0/networks', { network })).network;
  await call('network', 'POST', '/v2.0/subnets', { subnet: { network_id: id, ip_version: 4, ...subnet } });
  return id;
}

/** New computes start disabled, as the driver asks of a site. Returns the id of a flavor. */
async function openNova({ call }: Session): Promise<string> {
  const services = await until(async () => {
    const { services } = await call('compute', 'GET', '/os-services');
    const { resource_providers } = await call('placement', 'GET', '/resource_providers?resources=VCPU:1');
    // The conductor and the scheduler are services too.
    return services.length === HOSTS.length + 3 && resource_providers.length === HOSTS.length && services;
  });
  for (const { id, binary } of services)
    if (binary === 'nova-compute') await call('compute', 'PUT', `/os-services/${id}`, { status: 'enabled' });
  const flavor = { name: 'small', vcpus: 1, ram: 512, disk: 1 };
  return (await call('compute', 'POST', '/flavors', { flavor })).flavor.id;
}

/** Starts each program as soon as what it needs is there. `serve` starts programs that do not exit. */
async function startPrograms(layout: Layout, serve: (...names: string[]) => void): Promise<StartedCloud> {
  const { ports } = layout;
  serve('mariadb', 'epmd');
  await listening(ports.epmd);
  serve('rabbitmq');
  await listening(ports.mariadb);
  const keystone = launch(layout, 'keystone-setup').then(async () => {
    serve('keystone');
    await listening(ports.identity);
    const admin = await logIn(layout, 'admin');
    return { admin, projects: await fillKeystone(layout, admin) };
  });

  /** Makes a service's tables and starts it. Resolves with the administrator once the service listens. */
  async function start(name: string, port: number, programs = [name]) {
    await Promise.all([launch(layout, `${name}-setup`), listening(ports.amqp)]);
    serve(...programs);
    await listening(port);
    return (await keystone).admin;
  }

  async function startNova() {
    serve('placement');
    await launch(layout, 'nova-setup');
    // Nova's programs exit unless Placement is in the catalog and answers.
    const [{ admin }] = await Promise.all([keystone, launch(layout, 'nova-hosts-setup')]);
    await Promise.all([listening(ports.placement), listening(ports.amqp)]);
    serve('nova-conductor', 'nova-api', 'nova-scheduler', ...HOSTS, IRONIC_HOST);
    await listening(ports.compute);
    return openNova(admin);
  }

  async function startNeutron() {
    const admin = await start('neutron', ports.network);
    const outside = {
      cidr: '203.0.113.0/24',
      allocation_pools: [{ start: '203.0.113.100', end: '203.0.113.199' }],
    };
    return {
      network: await addNetwork(admin, { name: 'private', shared: true }, { cidr: '192.0.2.0/24' }),
      externalNetwork: await addNetwork(admin, { name: 'public', 'router:external': true }, outside),
    };
  }

  const [{ projects }, flavor, networks, image] = await Promise.all([
    keystone,
    startNova(),
    startNeutron(),
    start('glance', ports.image).then(addImage),
    start('ironic', ports.baremetal),
    start('cinder', ports.volumev3, ['cinder-api', 'cinder-scheduler', 'cinder-volume']).then(({ call }) =>
      until(async () => (await call('volumev3', 'GET', '/scheduler-stats/get_pools')).pools.length),
    ),
    start('heat', ports.orchestration, ['heat-api', 'heat-engine']).then(({ call }) =>
      // A call that is made before the engine listens is lost, and Heat would wait a minute for its reply.
      until(() => Promise.race([call('orchestration', 'GET', '/stacks'), sleep(2000)])),
    ),
  ]);
  return { ...layout, projects, flavor, image, ...networks };
}

/** Starts a cloud in a new scratch folder. If any program fails, it stops the rest and throws that one's log. */
export async function startCloud(): Promise<StartedCloud> {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'leasehold-cloud-')));
  const ports = {} as Layout['ports'];
  for (const name of LISTENERS) ports[name] = await freePort();
  const layout = { folder, ports };
  writeSettings(layout);
  const cloud = await new Promise<StartedCloud>((resolve, reject) => {
    const serve = (...names: string[]) => {
      for (const name of names) launch(layout, name).catch(reject);
    };
    startPrograms(layout, serve).then(resolve, reject);
  }).catch(async (error) => {
    await stopCloud(folder);
    throw error;
  });
  writeFileSync(descriptionFile(folder), JSON.stringify(cloud, null, 2));
  return cloud;
}
