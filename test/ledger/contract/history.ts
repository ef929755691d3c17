import { describe, expect, it } from 'vitest';
import { START } from '../../support/ledger.ts';
import { DAY, HOUR, hosts, job, lease, outcomesOf, project, release, write } from '../requests.ts';
import type { Open } from './open.ts';

async function siteWithHistory(open: Open) {
  const site = await open();
  const { ledger } = site;
  await write(ledger, hosts(4));
  await write(ledger, project('vision'));
  const a = await write(ledger, lease({ name: 'a', labels: { team: 'red', size: 40 } }));
  await write(ledger, lease({ name: 'b', labels: { team: 'blue', size: '100' }, project: 'vision' }));
  await write(ledger, lease({ name: 'c', labels: { urgent: true }, start: START + 2 * HOUR }));
  await write(ledger, lease({ name: 'd', durationSeconds: undefined, end: null, renewWithinSeconds: DAY }));
  return { ...site, cancelled: await write(ledger, release(a.id)) };
}

export function historyContract(open: Open) {
  describe('history', () => {
    it('finds records whether or not they are finished', async () => {
      const { ledger, cancelled } = await siteWithHistory(open);
      const running = await write(ledger, job());
      expect(await ledger.find('leases', cancelled.id)).toEqual(cancelled);
      expect(await ledger.find('jobs', running.id)).toMatchObject({ status: 'running' });
      expect(await ledger.find('jobs', cancelled.id)).toBeUndefined();
      const listed = await ledger.list('jobs', { projects: null, statuses: ['running'], limit: 9 });
      expect(listed.items).toMatchObject([{ id: running.id }]);
    });

    it('filters by project, status, name, id, window and labels', async () => {
      const { ledger, cancelled } = await siteWithHistory(open);
      const cases = [
        [{}, 'abcd'],
        [{ projects: ['vision'] }, 'b'],
        [{ projects: [] }, ''],
        [{ statuses: ['cancelled', 'ended'] }, 'a'],
        [{ name: 'c' }, 'c'],
        [{ idPrefix: cancelled.id.slice(0, 8) }, 'a'],
        [{ idPrefix: '%' }, ''],
        [{ from: START + 2 * HOUR }, 'cd'],
        [{ to: START + 2 * HOUR }, 'abd'],
        [{ where: 'team in (red,blue)' }, 'ab'],
        [{ where: 'team!=red' }, 'bcd'],
        [{ where: '!team,urgent=true' }, 'c'],
        [{ where: 'size>50' }, 'b'],
        [{ where: 'size=40.0' }, 'a'],
        [{ where: 'constructor' }, ''],
      ] as const;
      for (const [query, names] of cases) {
        const { items } = await ledger.list('leases', { projects: null, limit: 9, ...query });
        expect(items.map(({ name }) => name).join(''), JSON.stringify(query)).toBe(names);
      }
      const misspelt = ledger.list('leases', { projects: null, limit: 9, where: 'a in b' });
      expect(await outcomesOf([misspelt])).toEqual(['invalid-request']);
    });

    it('fills each page past records that do not match, and ends on null', async () => {
      const { ledger } = await siteWithHistory(open);
      const query = { projects: null, where: 'team notin (red,blue)', limit: 1 };
      const first = await ledger.list('leases', query);
      const second = await ledger.list('leases', { ...query, after: first.next });
      expect([first, second]).toMatchObject([
        { items: [{ name: 'c' }] },
        { items: [{ name: 'd' }], next: null },
      ]);
    });
  });

  describe('events', () => {
    it("page in order, and show a project only its own and the providers'", async () => {
      const { ledger } = await siteWithHistory(open);
      const first = await ledger.events({ projects: ['vision'], limit: 3 });
      const second = await ledger.events({ projects: ['vision'], limit: 2, after: first.next });
      expect(first.items.map(({ seq }) => seq)).toEqual([1, 2, 3]);
      expect(second).toMatchObject({
        items: [{ seq: 4 }, { event: 'lease.created', time: START, record: { name: 'b' } }],
        next: null,
        seq: 10,
      });
    });

    it('are gone behind what was pruned and ahead of the log', async () => {
      const { ledger, clock } = await open();
      await write(ledger, hosts(2));
      clock.advance(31 * DAY);
      await write(ledger, hosts(3));
      const after = (seq) => ledger.events({ projects: null, after: seq, limit: 9 });
      expect(await outcomesOf([1, 2, 3, 4].map(after))).toEqual(['gone', 'ok', 'ok', 'gone']);
      expect((await after(undefined)).items).toMatchObject([{ seq: 3 }]);
    });
  });
}
