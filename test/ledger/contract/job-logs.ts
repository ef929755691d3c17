import { describe, expect, it } from 'vitest';
import { prune } from '../../../src/ledger/tables/pruning.ts';
import { BOUNDS } from '../../../src/model/bounds.ts';
import type { Open } from './open.ts';

const copy = (copy: number) => () => ({ job: 'j', grant: `g${copy}`, provider: 'h1', copy, run: 1 });

export function jobLogsContract(open: Open) {
  describe('job output', () => {
    it('is stored once and without gaps, when copies and retries race', async () => {
      const { ledger } = await open();
      await Promise.all(
        [0, 1, 2, 0, 1, 2].map((n) => ledger.appendLog(copy(n), { offset: 0, text: `é${n}` })),
      );
      const { pieces, hasMore } = await ledger.readLog('j', 0, 10);
      expect([pieces.map(({ position }) => position), hasMore]).toEqual([[0, 3, 6], false]);
      expect(pieces.map(({ text }) => text).sort()).toEqual(['é0', 'é1', 'é2']);
    });

    it('drops the oldest of too many pieces, takes none of them again, and is pruned', async () => {
      const { ledger, database, clock } = await open();
      await ledger.appendLog(copy(0), { offset: 0, text: 'a' });
      await ledger.appendLog(copy(1), { offset: 0, text: 'b' });
      await database.query(`update log_pieces set number = ${BOUNDS.logPieces} where text = 'b'`);
      await ledger.appendLog(copy(1), { offset: 1, text: 'c' });
      await ledger.appendLog(copy(0), { offset: 0, text: 'a' });
      expect((await ledger.readLog('j', 0, 10)).pieces).toMatchObject([{ text: 'b' }, { text: 'c' }]);
      await prune(database, clock.now + BOUNDS.logAgeSeconds + 1);
      expect(await database.query('select job from log_pieces union select job from log_offsets')).toEqual(
        [],
      );
    });
  });
}
