import { describe, expect, it } from 'vitest';
import { auditTables } from '../../../src/ledger/audit/audit.ts';
import { DAY, HOUR, hosts, lease, memoryOf, outcomesOf, project, projectsOf, write } from '../requests.ts';
import type { Open } from './open.ts';

const cut = () => Promise.reject(new Error('the connection was cut'));

export function faultsContract(open: Open) {
  describe('after a fault', () => {
    it('has changed nothing if the commit failed', async () => {
      const { ledger, faults } = await open();
      await write(ledger, hosts(1));
      faults.beforeCommit.push(cut);
      expect(await outcomesOf([write(ledger, lease()), write(ledger, lease())])).toEqual([
        'unavailable',
        'unavailable',
      ]);
      expect(await outcomesOf([write(ledger, lease())])).toEqual(['ok']);
    });

    it('honours a commit whose reply was lost, and gives its lease to the retry', async () => {
      const { ledger, faults } = await open();
      const idempotency = { key: 'k', fingerprint: 'f' };
      await write(ledger, hosts(1));
      faults.afterCommit.push(cut);
      expect(await outcomesOf([write(ledger, lease(), { idempotency })])).toEqual(['unavailable']);
      expect(await outcomesOf([write(ledger, lease())])).toEqual(['no-capacity']);
      const retried = await write(ledger, lease(), { idempotency });
      expect([...(await memoryOf(ledger)).leases.values()]).toEqual([retried]);
    });

    it.each([
      ['a NUL', project('a\0b'), {}],
      ['a lone surrogate', project('\ud800'), {}],
      ['a NUL in its key', project('b'), { idempotency: { key: '\0', fingerprint: 'f' } }],
    ])('refuses only the request with %s', async (_, command, rest) => {
      const { ledger, reopen } = await open();
      const calls = [write(ledger, project('a')), write(ledger, command, rest), write(ledger, project('c'))];
      expect(await outcomesOf(calls)).toEqual(['ok', 'invalid-request', 'ok']);
      expect(await projectsOf(await reopen())).toEqual(['a', 'c']);
    });

    it('reloads when a bug leaves memory half changed', async () => {
      const { ledger, reopen } = await open();
      await write(ledger, hosts(1));
      const booked = await write(ledger, lease());
      const reservations = [
        { id: 'r', count: 1, allocations: [{ provider: 'none', copy: 0, resources: {} }] },
      ];
      const tearing = (draft) => draft.revise('leases', { ...booked, reservations });
      const outcomes = await outcomesOf([tearing, lease(), project('a')].map((each) => write(ledger, each)));
      expect(outcomes).toEqual(['error', 'no-capacity', 'ok']);
      expect(await memoryOf(ledger)).toEqual(await memoryOf(await reopen()));
    });

    it('still takes requests while due work cannot be stored', async () => {
      const { ledger, database, clock, logger } = await open();
      await write(ledger, hosts(1));
      const { id } = await write(ledger, lease());
      await database.query(`alter table leases add constraint in_the_way check (status <> 'active')`);
      clock.advance(HOUR);
      const outcomes = await outcomesOf([ledger.tick(), write(ledger, project('a'))]);
      await database.query('alter table leases drop constraint in_the_way');
      expect(outcomes).toEqual(['ok', 'ok']);
      expect(logger.entries).toMatchObject([{ level: 'error', message: 'Due work could not be committed' }]);
      clock.advance(1);
      await ledger.tick();
      expect(await ledger.find('leases', id)).toMatchObject({ status: 'active' });
    });

    it('refuses every call while the database is away, and then recovers', async () => {
      const { ledger, faults } = await open();
      const calls = () => [
        write(ledger, project('a')),
        projectsOf(ledger),
        ledger.tick(),
        ledger.find('jobs', 'x'),
        ledger.list('jobs', { projects: null, limit: 1 }),
        ledger.events({ projects: null, limit: 1 }),
      ];
      faults.isAway = true;
      expect(new Set(await outcomesOf(calls()))).toEqual(new Set(['unavailable']));
      faults.isAway = false;
      expect(new Set(await outcomesOf(calls()))).toEqual(new Set(['ok']));
    });

    it("catches up with another ledger's changes from the log", async () => {
      const { ledger, reopen, logger } = await open();
      const other = await reopen();
      await write(other, hosts(2500));
      await write(other, lease());
      expect(await memoryOf(ledger)).toEqual(await memoryOf(other));
      expect(logger.entries).toEqual([]);
    });

    it('reloads when the log was pruned past it', async () => {
      const { ledger, reopen, clock, database, logger } = await open();
      await write(ledger, project('a'));
      const other = await reopen();
      await write(other, project('b'));
      clock.advance(31 * DAY);
      await write(other, project('c'));
      // Pruning follows the reply.
      await other.close();
      await write(ledger, project('d'));
      expect(await projectsOf(ledger)).toEqual(['a', 'b', 'c', 'd']);
      expect(logger.entries).toMatchObject([{ level: 'warn' }]);
      expect(await auditTables(database)).toEqual([]);
    });
  });
}
