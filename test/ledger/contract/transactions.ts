import { describe, expect, it } from 'vitest';
import type { Open } from './open.ts';

const KEEP = `insert into idempotency_keys (key, fingerprint, reply, created_at) values ($1, '', '', now())`;
const LAST = { isLast: true };

export function transactionsContract(open: Open) {
  /** Keeps the key "first", and then does `rest`. */
  async function outcomeOf(rest) {
    const { database } = await open();
    const error = await database
      .transaction('write', async (session) => {
        await session.query('select 1');
        await session.query(KEEP, ['first']);
        await rest(session);
      })
      .catch((error) => error);
    const rows = await database.query('select key from idempotency_keys order by key');
    return { error, keys: rows.map(({ key }) => key) };
  }

  describe('a transaction', () => {
    it('commits with its last statement', async () => {
      const outcome = await outcomeOf((session) => session.query(KEEP, ['second'], LAST));
      expect(outcome).toEqual({ error: undefined, keys: ['first', 'second'] });
    });

    it('keeps nothing if its last statement fails', async () => {
      const outcome = await outcomeOf((session) => session.query(KEEP, ['first'], LAST));
      expect(outcome).toMatchObject({ error: { code: '23505' }, keys: [] });
    });

    it('fails if its last statement does, even where its work takes no notice', async () => {
      const outcome = await outcomeOf((session) => session.query(KEEP, ['first'], LAST).catch(() => {}));
      expect(outcome).toMatchObject({ error: expect.any(Error), keys: [] });
    });

    it('keeps nothing if its work fails', async () => {
      const outcome = await outcomeOf(() => Promise.reject(new Error('A bug')));
      expect(outcome).toMatchObject({ error: { message: 'A bug' }, keys: [] });
    });
  });
}
