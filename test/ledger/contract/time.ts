import { describe, expect, it } from 'vitest';
import { openLedger } from '../../../src/ledger/open.ts';
import { START } from '../../support/ledger.ts';
import { HOUR, hosts, lease, memoryOf, project, write } from '../requests.ts';
import { closedAfterTest, type Open } from './open.ts';

export function timeContract(open: Open) {
  describe('time', () => {
    it("is the database's, in whole seconds, unless a clock is given", async () => {
      const { database, logger, policy, newId } = await open();
      const ledger = closedAfterTest(await openLedger({ database, logger, policy, newId }));
      const before = Math.floor(Date.now() / 1000);
      const now = await write(ledger, ({ now }) => now);
      expect([Number.isInteger(now), before <= now, now <= Date.now() / 1000]).toEqual([true, true, true]);
    });

    it('is never before the last change', async () => {
      const { ledger, clock } = await open();
      await write(ledger, project('a'));
      clock.advance(-HOUR);
      expect([await write(ledger, ({ now }) => now), await ledger.read(({ now }) => now)]).toEqual([
        START,
        START,
      ]);
    });

    it('has done what is due before any command runs', async () => {
      const { ledger, clock } = await open();
      await write(ledger, hosts(1));
      const { id } = await write(ledger, lease());
      clock.advance(HOUR);
      expect(await write(ledger, (draft) => draft.find('leases', id)?.status)).toBe('active');
    });
  });

  describe('a tick', () => {
    it('does all that is due, though that takes several batches', async () => {
      const { ledger, clock } = await open();
      await write(ledger, hosts(1));
      const small = lease({ reservations: [{ count: 1, resources: { cpu: 1 } }] });
      await Promise.all(Array.from({ length: 2100 }, () => write(ledger, small)));
      clock.advance(2 * HOUR);
      await ledger.tick();
      expect((await memoryOf(ledger)).leases.size).toBe(0);
    });

    it('starts a lease once, however many ledgers run it', async () => {
      const { ledger, reopen, clock } = await open();
      await write(ledger, hosts(1));
      await write(ledger, lease());
      const other = await reopen();
      clock.advance(HOUR);
      await Promise.all([ledger.tick(), other.tick(), ledger.tick()]);
      const { items } = await ledger.events({ projects: null, types: ['lease.active'], limit: 9 });
      expect(items).toMatchObject([{ time: START + HOUR }]);
    });

    it("writes nothing when idle, yet tells subscribers of another ledger's changes", async () => {
      const { ledger, reopen, faults } = await open();
      const heard: number[] = [];
      ledger.subscribe(() => JSON.parse('{'));
      const stop = ledger.subscribe((seq) => heard.push(seq));
      const other = await reopen();
      await write(other, hosts(2));
      await other.close();
      faults.statements.length = 0;
      await ledger.tick();
      await ledger.tick();
      expect(faults.statements.filter((text) => /insert|update|delete/.test(text))).toEqual([]);
      await write(ledger, project('a'));
      stop();
      await write(ledger, project('b'));
      expect(heard).toEqual([2, 3]);
    });
  });
}
