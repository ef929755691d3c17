import { describe, expect, it } from 'vitest';
import { auditTables } from '../../../src/ledger/audit/audit.ts';
import { SITE_ADMIN } from '../../../src/scheduler/access/callers.ts';
import { createJob } from '../../../src/scheduler/commands/jobs.ts';
import { createMaintenance } from '../../../src/scheduler/commands/providers/maintenance.ts';
import { START } from '../../support/ledger.ts';
import { DAY, HOUR, hosts, job, lease, project, write } from '../requests.ts';
import type { Open } from './open.ts';

const slice = (where: string, cpu: number) => ({ count: 1, where, resources: { cpu } });
const move = (table: string, column: string, from: string, to: string) =>
  `update ${table} set ${column} = replace(${column}::text, '"provider": "${from}"', '"provider": "${to}"')::jsonb`;

/** Each host has one holder: whole leases, then slices, then jobs, then an active slice. */
async function busySite(open: Open) {
  const site = await open();
  const commands = [
    hosts(8),
    project('vision'),
    lease({ project: 'vision', reservations: [{ count: 1, where: 'name=h1' }] }),
    lease({ reservations: [{ count: 1, where: 'name=h2' }] }),
    lease({ reservations: [slice('name=h3', 5000)] }),
    lease({ reservations: [slice('name=h4', 5000)] }),
    job(slice('name=h5', 5000)),
    job(slice('name=h6', 5000)),
    lease({ start: START, reservations: [slice('name=h7', 5000)] }),
    lease({ start: START + 2 * HOUR, reservations: [{ count: 1, where: 'name=h8' }] }),
  ];
  await Promise.all(commands.map((command) => write(site.ledger, command)));
  return site;
}

const replaceIn = (table: string, column: string, from: string, to: string) =>
  `update ${table} set ${column} = replace(${column}::text, '${from}', '${to}')::jsonb`;

/** On h1, two active leases have a GPU and a NUMA cell each, and two jobs a GPU each. h2 is to be serviced. */
async function equippedSite(open: Open) {
  const site = await open();
  const numa = [0, 1].map((cpu) => ({ cpus: [cpu], memory: 2 ** 30 }));
  const resources = { cpu: 1000, memory: 2 ** 30, gpu: 1000 };
  const pinned = () =>
    lease({ start: START, reservations: [{ count: 1, where: 'name=h1', resources, numa: true }] });
  const borrower = () => job({ count: 1, where: 'name=h1', resources: { gpu: 1000 } });
  const commands = [
    hosts(2, { resources: { cpu: 4000, memory: 2 ** 32, gpu: 4000 }, numa }),
    pinned(),
    pinned(),
    borrower(),
    borrower(),
    (draft) => createMaintenance(draft, SITE_ADMIN, { where: 'name=h2', start: START, durationSeconds: DAY }),
  ];
  for (const command of commands) await write(site.ledger, command);
  return site;
}

export function auditContract(open: Open) {
  describe('the audit', () => {
    it('finds nothing on an empty site, a busy one, or one that was stopped for a day', async () => {
      expect(await auditTables((await open()).database)).toEqual([]);
      const { database, clock } = await busySite(open);
      clock.advance(DAY);
      expect(await auditTables(database)).toEqual([]);
    });

    it('accepts leases that meet end to start', async () => {
      const { database } = await busySite(open);
      await database.query(move('leases', 'reservations', 'h8', 'h1'));
      expect(await auditTables(database)).toEqual([]);
    });

    it('accepts broken leases, and jobs under notice, on hosts that shrank', async () => {
      const { ledger, database } = await busySite(open);
      await write(ledger, hosts(8, { resources: { cpu: 1000 } }));
      expect(await auditTables(database)).toEqual([]);
    });

    it.each([
      ['a whole host leased twice', move('leases', 'reservations', 'h2', 'h1'), 1, /h1 is leased whole/],
      ['a slice of a host leased whole', move('leases', 'reservations', 'h3', 'h1'), 1, /h1 is leased whole/],
      ['a class promised twice', move('leases', 'reservations', 'h4', 'h3'), 1, /h3 has promised more cpu/],
      ['jobs that oversubscribe a host', move('jobs', 'run', 'h6', 'h5'), 1, /oversubscribe cpu of h5/],
      ['a job on an active lease', move('jobs', 'run', 'h6', 'h7'), 4, /in the way of an active lease on h7/],
      ['a missing provider', `delete from providers where name = 'h1'`, 2, /missing provider h1/],
      ['a missing project', 'delete from projects', 2, /missing project vision/],
      ['a lost lease', `delete from leases where project = 'vision'`, 2, /in leases does not match change/],
      ['a gap in the log', 'delete from changes where seq in (3, 4)', 2, /lacks changes 3 to 4/],
      ['a head beyond the log', 'update head set seq = seq + 1', 2, /not the last change/],
      ['a head of another commit', 'update head set commit_id = gen_random_uuid()', 2, /not the last change/],
      ['a lost head', 'delete from head', 2, /lost its row/],
      ['a lease that never started', `update head set time = time + '90 minutes'`, 6, /still pending/],
      [
        'a job past its time',
        `update jobs set renew_by = created_at - interval '1 hour'`,
        6,
        /still running/,
      ],
    ])('finds %s', async (_, damage, promise, detail) => {
      const { database } = await busySite(open);
      await database.query(damage);
      expect(await auditTables(database)).toContainEqual({ promise, detail: expect.stringMatching(detail) });
    });

    it.each([false, true])('holds jobs against their lease, with lendIdle %s', async (lendIdle) => {
      const { ledger, database } = await open();
      await write(ledger, hosts(2, { resources: { cpu: 4000, gpu: 4000 } }));
      const resources = { cpu: 2000, gpu: 2000 };
      const booking = lease({
        start: START,
        lendIdle,
        reservations: [{ count: 1, where: 'name=h1', resources }],
      });
      const { id } = await write(ledger, booking);
      const demand = { count: 1, resources: { cpu: 1000, gpu: 1000 } };
      await write(ledger, (draft) => createJob(draft, SITE_ADMIN, { lease: id, demand }));
      await write(ledger, job(slice('name=h1', lendIdle ? 3000 : 2000)));
      expect(await auditTables(database)).toEqual([]);
      const found = async (damage: string) => {
        await database.query(damage);
        return (await auditTables(database)).map(({ detail }) => detail).join();
      };
      expect(await found(replaceIn('jobs', 'run', '["0"]', '["3"]'))).toMatch(/gpu "3" of the lease/);
      expect(await found(replaceIn('jobs', 'run', '"cpu": 1000', '"cpu": 2500'))).toMatch(/cpu of the lease/);
      expect(await found(move('jobs', 'run', 'h1', 'h2'))).toMatch(/outside its lease/);
    });

    it('accepts items and cells that are shared out, and a lease that maintenance degraded', async () => {
      const { ledger, database } = await equippedSite(open);
      expect(await auditTables(database)).toEqual([]);
      const everywhere = { where: '', start: START + 60, durationSeconds: DAY };
      await write(ledger, (draft) => createMaintenance(draft, SITE_ADMIN, everywhere));
      expect(await auditTables(database)).toEqual([]);
    });

    it.each([
      ['an item promised twice', replaceIn('leases', 'reservations', '["1"]', '["0"]'), 1, /gpu "0" twice/],
      ['a CPU pinned twice', replaceIn('leases', 'reservations', '[1]', '[0]'), 1, /CPU 0 twice/],
      ['an overfull cell', replaceIn('leases', 'reservations', '"cell": 1', '"cell": 0'), 1, /cell 0 twice/],
      ['a lease on a broken item', `update providers set down_items = '{"gpu": ["1"]}'`, 1, /gpu "1" of h1/],
      ['a lease on a lost CPU', replaceIn('providers', 'numa', '[1]', '[2]'), 1, /CPU 1 of h1/],
      ['two jobs on one item', replaceIn('jobs', 'run', '["3"]', '["2"]'), 1, /oversubscribe gpu "2"/],
      ['a job on a leased item', replaceIn('jobs', 'run', '["3"]', '["0"]'), 4, /on h1 \(gpu "0"\)/],
      ['a lease under maintenance', `update maintenance set providers = '["h1"]'`, 1, /during maintenance/],
      ['maintenance of no provider', `update maintenance set providers = '["h9"]'`, 2, /missing provider h9/],
      ['maintenance that never ended', `update head set time = time + '2 days'`, 6, /window .* still there/],
    ])('finds %s', async (_, damage, promise, detail) => {
      const { database } = await equippedSite(open);
      await database.query(damage);
      expect(await auditTables(database)).toContainEqual({ promise, detail: expect.stringMatching(detail) });
    });
  });
}
