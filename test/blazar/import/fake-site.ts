import { formatDate, formatStamp } from '../../../src/blazar/translation/dates-and-ids.ts';
import { serveJson } from '../../support/json-server.ts';
import { START } from '../../support/ledger.ts';

export const BLAZAR_TOKEN = 'a-keystone-token';
export const PROJECT_ID = 'aa45f56901ef45ee95e3d211097c0ea3';

export const uuid = (number: number) => `00000000-0000-4000-8000-${String(number).padStart(12, '0')}`;
const date = (hours: number) => formatDate(START + hours * 3600);

export const host = (id: number | string, fields = {}) => ({
  id: String(id),
  hypervisor_hostname: `node-${id}`,
  service_name: `node-${id}`,
  availability_zone: 'nova',
  hypervisor_type: 'QEMU',
  hypervisor_version: 7002000,
  cpu_info: '{"arch": "x86_64"}',
  trust_id: 'f00d',
  vcpus: 8,
  memory_mb: 32768,
  local_gb: 100,
  reservable: true,
  status: null,
  created_at: formatStamp(START),
  updated_at: null,
  ...fields,
});

/** A lease of one reservation, which holds the hosts with the ids in `on`. A greater number is younger. */
export const lease = (
  number: number,
  [start, end]: number[],
  on: (number | string)[],
  reservation: object,
  fields = {},
) => ({
  on: on.map(String),
  id: uuid(number),
  name: `lease-${number}`,
  project_id: PROJECT_ID,
  status: start! > 0 ? 'PENDING' : 'ACTIVE',
  start_date: date(start!),
  end_date: date(end!),
  created_at: formatStamp(START - 86_400 + number),
  reservations: [{ id: uuid(1000 + number), lease_id: uuid(number), ...reservation }],
  events: [{ event_type: 'before_end_lease', time: date(end! - 0.5), status: 'UNDONE' }],
  ...fields,
});

export interface Records {
  hosts: ReturnType<typeof host>[];
  leases: ReturnType<typeof lease>[];
  /** Left out, it has no such route. */
  floatingips?: object[];
  privateProperties?: string[];
}

/** A stand-in that answers in Blazar's shapes. */
export function serveBlazar(records: Records) {
  return serveJson(({ url, headers }) => {
    if (headers['x-auth-token'] !== BLAZAR_TOKEN) return [401, { error: { code: 401 } }];
    const { hosts, leases, floatingips, privateProperties = [] } = records;
    const allocations = hosts.map(({ id }) => ({
      resource_id: id,
      reservations: leases.flatMap(({ on, reservations }) =>
        on.filter((each) => each === id).map(() => reservations[0]),
      ),
    }));
    const body = {
      '/v1/leases': { leases: leases.map(({ on: _, ...rest }) => rest) },
      '/v1/os-hosts': { hosts },
      '/v1/os-hosts/allocations': { allocations },
      '/v1/os-hosts/properties': { resource_properties: [] },
      '/v1/os-hosts/properties?all=True': {
        resource_properties: privateProperties.map((property) => ({ property })),
      },
      '/v1/floatingips': floatingips && { floatingips },
    }[url!];
    return body ? [200, body] : [404, { error: 404, error_message: 'Not found' }];
  });
}
