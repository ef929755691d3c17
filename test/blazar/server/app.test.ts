import { describe, expect, it } from 'vitest';
import { ADMIN_TOKEN, APP_URL } from '../../support/app.ts';
import { date, instances, leaseOf, openBlazar, wholeHosts } from '../../support/blazar.ts';

describe('the transport of the Blazar API', () => {
  it('lists its version, and answers for it on every route', async () => {
    const { app, call } = await openBlazar();
    for (const path of ['', '/', '/versions']) {
      const response = await app.request(`${APP_URL}/reservation${path}`);
      expect(response.status).toBe(300);
      expect((await response.json()).versions).toMatchObject([
        { id: 'v1.0', links: [{ href: `${APP_URL}/reservation/v1` }] },
      ]);
    }
    const asking = (version) => call('GET', '/leases.json', undefined, { 'openstack-api-version': version });
    const versions = [
      'reservation 1.0',
      'reservation latest',
      'compute 2.1',
      'reservation 1.1',
      'reservation one',
    ];
    const replies = await Promise.all(versions.map(asking));
    expect(replies.map(({ status }) => status)).toEqual([200, 200, 200, 406, 400]);
    for (const { headers } of [...replies, await call('GET', '/leases/none')]) {
      expect(Object.fromEntries(headers)).toMatchObject({
        'openstack-api-version': 'reservation 1.0',
        vary: 'OpenStack-API-Version',
        'x-openstack-request-id': expect.stringMatching(/^req-[\da-f-]{36}$/),
      });
    }
    for (const path of ['', '/leases/', '/plugins']) expect((await call('GET', path)).body.error).toBe(404);
    expect((await call('PATCH', '/leases', {})).body.error).toBe(405);
    expect((await call('POST', '/leases', leaseOf(), { 'content-type': 'text/plain' })).body.error).toBe(400);
  });

  it('takes a token in X-Auth-Token or as a password', async () => {
    const { as } = await openBlazar();
    expect((await as('')('GET', '/leases')).body.error_code).toBe(401);
    expect((await as('wrong')('GET', '/leases')).body.error_code).toBe(401);
    const authorization = `Basic ${btoa(`anyone:${ADMIN_TOKEN}`)}`;
    expect((await as('')('GET', '/leases', undefined, { authorization })).status).toBe(200);
  });

  it('reads a date whose numbers have no leading zero', async () => {
    const { hosts, book } = await openBlazar();
    await hosts(1);
    const dates = {
      start_date: '2027-3-2 9:00',
      before_end_date: '2027-3-2 9:5',
      end_date: '2027-03-2 10:00',
    };
    expect((await book(wholeHosts(), dates)).events.map(({ time }) => time.slice(0, 16))).toEqual([
      '2027-03-02T09:00',
      '2027-03-02T09:05',
      '2027-03-02T10:00',
    ]);
  });

  it('refuses bad input with a 400 that names the field', async () => {
    const { hosts, call } = await openBlazar();
    await hosts(1);
    const filtered = (resource_properties) => leaseOf(wholeHosts({ resource_properties }));
    const dated = (fields) => leaseOf(wholeHosts(), fields);
    const cases: [unknown, string][] = [
      ['{"name": ', 'body'],
      ['null', 'body'],
      [`{"events": ${'['.repeat(5000)}"\\u0041"${']'.repeat(5000)}}`, 'body'],
      [dated({ name: undefined }), 'name'],
      [dated({ name: 'a\0' }), 'name'],
      [dated({ reservations: [] }), 'reservations'],
      [dated({ start_date: '2027-03-01T01:00:00' }), 'start_date'],
      [dated({ start_date: date(-1) }), 'start_date'],
      [dated({ end_date: '2027-04-31 10:00' }), 'end_date'],
      [dated({ end_date: '2027-13-01 10:00' }), 'end_date'],
      [dated({ end_date: date(1) }), 'end_date'],
      [leaseOf({ resource_type: 'network' }), 'reservations.0.resource_type'],
      [leaseOf(wholeHosts({ min: '1' })), 'reservations.0.min'],
      [leaseOf(wholeHosts({ min: 2 })), 'reservations.0.max'],
      [leaseOf(instances({ disk_gb: undefined })), 'reservations.0.disk_gb'],
      [leaseOf(instances({ affinity: undefined })), 'reservations.0.affinity'],
      [leaseOf(instances({ vcpus: 0, memory_mb: 0 })), 'reservations.0'],
      [filtered(['==', '$vcpus', '8']), 'reservations.0.resource_properties'],
      [filtered('["==", "$unknown", "8"]'), 'reservations.0.resource_properties'],
    ];
    for (const [body, field] of cases) {
      const { error_code, error_message } = (await call('POST', '/leases', body)).body;
      expect([error_code, error_message.split(':')[0]]).toEqual([400, field]);
    }
    expect((await call('GET', '/leases/%00')).status).toBe(400);
    expect((await call('GET', '/leases')).body.leases).toEqual([]);
  });
});
