import { expect, it } from 'vitest';
import { BOUNDS } from '../../../src/model/bounds.ts';
import { SITE_ADMIN } from '../../../src/scheduler/access/callers.ts';
import { deleteJob } from '../../../src/scheduler/commands/jobs.ts';
import { hosts, job, memoryOf, write } from '../requests.ts';
import type { Open } from './open.ts';

/** Follows `next`, and returns the length of each page. */
async function pageLengths(fetchPage) {
  const lengths = [];
  for (let after; after !== null; ) {
    const { items, next } = await fetchPage(after);
    lengths.push(items.length);
    after = next;
  }
  return lengths;
}

export function bytePagesContract(open: Open) {
  it('reads large records in pages of few, for lists, events and catching up', async () => {
    const { ledger, reopen, logger } = await open();
    await write(ledger, hosts(1));
    const other = await reopen();
    const labels = { notes: 'x'.repeat(0.6 * BOUNDS.pageBytes) };
    for (let count = 0; count < 3; count++)
      await write(ledger, (draft) => void draft.put('jobs', { ...job()(draft), labels }));

    for (const order of ['oldest', 'newest'] as const) {
      const lengths = await pageLengths((after) =>
        ledger.list('jobs', { projects: null, order, after, limit: 9 }),
      );
      expect(lengths).toEqual([2, 1]);
    }
    expect((await ledger.list('jobs', { projects: null, where: 'notes!=x', limit: 1 })).items).toHaveLength(
      1,
    );
    expect((await memoryOf(other)).seq).toBe((await memoryOf(ledger)).seq);
    expect(logger.entries).toEqual([]);

    const before = (await memoryOf(ledger)).seq;
    for (const id of (await memoryOf(ledger)).jobs.keys())
      await write(ledger, (draft) => deleteJob(draft, SITE_ADMIN, id));
    const query = { projects: null, types: ['job.cancelled'], limit: 9 } as const;
    expect(await pageLengths((after = before) => ledger.events({ ...query, after }))).toEqual([2, 1]);
  });
}
