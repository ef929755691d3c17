import { readFileSync } from 'node:fs';
import { join } from 'node:path';

/** The variable that names the folder of a running cloud. */
export const CLOUD_VARIABLE = 'LEASEHOLD_TEST_CLOUD';
export const PASSWORD = 'a-password-for-tests';
export const REGION = 'RegionOne';
/** Nova's fake computes. Each has 10 vCPUs, 8 GiB of memory and 1028 GiB of disk. */
export const HOSTS = ['fake1', 'fake2', 'fake3'];
/** The compute service that stands for all of Ironic's nodes. */
export const IRONIC_HOST = 'ironic1';
/** Each is a user with the role `member`, in a project of the same name. */
export const MEMBERS = ['alice', 'bob', 'carol'] as const;

/** The path of each service in the catalog, by its type. `reservation` is Leasehold, which the tests start. */
export const CATALOG = {
  identity: '/v3',
  placement: '',
  image: '',
  network: '',
  compute: '/v2.1',
  baremetal: '',
  volumev3: '/v3/%(project_id)s',
  orchestration: '/v1/%(project_id)s',
  reservation: '/reservation/v1',
};

export type Service = keyof typeof CATALOG;

export const LISTENERS = [
  ...(Object.keys(CATALOG) as Service[]),
  ...(['mariadb', 'epmd', 'erlang', 'amqp'] as const),
];

/** Where a cloud is. All that it writes is in its folder, and all its ports are on 127.0.0.1. */
export interface Layout {
  folder: string;
  ports: Record<(typeof LISTENERS)[number], number>;
}

/** A cloud that has started, with the ids of what it was given. */
export interface StartedCloud extends Layout {
  projects: Record<(typeof MEMBERS)[number] | 'admin', string>;
  /** The public image `tiny`. */
  image: string;
  /** The public flavor `small`: 1 vCPU, 512 MiB and 1 GiB. */
  flavor: string;
  /** The shared network `private`. */
  network: string;
  /** The external network `public`: 203.0.113.0/24, of which Neutron hands out .100 to .199. */
  externalNetwork: string;
}

export const urlOf = ({ ports }: Layout, service: Service, projectId = '') =>
  `http://127.0.0.1:${ports[service]}${CATALOG[service].replace('%(project_id)s', projectId)}`;

export const amqpUrlOf = ({ ports }: Layout) => `amqp://guest:guest@127.0.0.1:${ports.amqp}/`;

export const descriptionFile = (folder: string) => join(folder, 'cloud.json');

export const readCloud = (folder: string): StartedCloud =>
  JSON.parse(readFileSync(descriptionFile(folder), 'utf8'));
