import { formatStamp } from '../../src/blazar/translation/dates-and-ids.ts';
import { ADMIN_TOKEN, openTestApp } from './app.ts';
import { START } from './ledger.ts';

/** So many hours after the test's clock started, as a request writes it. */
export const date = (hours: number) => formatStamp(START + hours * 3600).slice(0, 16);

export function wholeHosts(fields = {}) {
  const any = { hypervisor_properties: '', resource_properties: '' };
  return { resource_type: 'physical:host', min: 1, max: 1, ...any, ...fields };
}

export function instances(fields = {}) {
  const sizes = { vcpus: 2, memory_mb: 2048, disk_gb: 0 };
  return {
    resource_type: 'virtual:instance',
    ...sizes,
    amount: 1,
    affinity: 'None',
    resource_properties: '',
    ...fields,
  };
}

/** A lease from hour 1 to hour 5, as the clients send one. */
export function leaseOf(reservation: object = wholeHosts(), fields = {}) {
  const window = { start_date: date(1), end_date: date(5), before_end_date: null };
  return { name: 'lab', ...window, reservations: [reservation], events: [], ...fields };
}

/** The app, with `call` for an administrator's requests to the Blazar API, and `as` for anyone's. */
export async function openBlazar(options: Parameters<typeof openTestApp>[0] = {}) {
  const site = await openTestApp(options);
  const as =
    (token: string) =>
    async (method: string, path: string, body?: unknown, headers: Record<string, string> = {}) => {
      const response = await site.app.request(`/reservation/v1${path}`, {
        method,
        headers: { 'x-auth-token': token, 'content-type': 'application/json', ...headers },
        body: typeof body === 'string' ? body : JSON.stringify(body),
      });
      const text = await response.text();
      return { status: response.status, headers: response.headers, body: text && JSON.parse(text) };
    };
  const call = as(ADMIN_TOKEN);
  const book = async (...request: Parameters<typeof leaseOf>) =>
    (await call('POST', '/leases', leaseOf(...request))).body.lease;
  const show = async (id: string) => (await call('GET', `/leases/${id}`)).body.lease;
  return { ...site, as, call, book, show };
}
