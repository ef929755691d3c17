import { describe, expect, it } from 'vitest';
import { Refusal } from '../../../src/model/refusal.ts';
import { DAY, hosts, lease, memoryOf, outcomesOf, project, projectsOf, write } from '../requests.ts';
import type { Open } from './open.ts';

const keyed = (fingerprint = 'f') => ({ idempotency: { key: 'k', fingerprint } });

export function idempotencyContract(open: Open) {
  describe('an idempotency key', () => {
    it('gets the same reply, to the byte, within a batch and after a restart', async () => {
      const { ledger, reopen } = await open();
      await write(ledger, hosts(3));
      const replies = await Promise.all([write(ledger, lease(), keyed()), write(ledger, lease(), keyed())]);
      replies.push(await write(await reopen(), lease(), keyed()));
      expect(new Set(replies.map((reply) => JSON.stringify(reply))).size).toBe(1);
      expect((await memoryOf(ledger)).leases.size).toBe(1);
    });

    it('is refused for another request, and for a caller who may no longer ask', async () => {
      const { ledger } = await open();
      await write(ledger, project('a'), keyed());
      const admit = () => {
        throw new Refusal('unauthenticated', 'revoked');
      };
      const calls = [
        write(ledger, project('b'), keyed('g')),
        write(ledger, project('a'), { ...keyed(), admit }),
      ];
      expect(await outcomesOf(calls)).toEqual(['idempotency-mismatch', 'unauthenticated']);
    });

    it('is not used up by a refusal', async () => {
      const { ledger } = await open();
      const calls = [
        write(ledger, lease(), keyed()),
        write(ledger, hosts(1)),
        write(ledger, lease(), keyed()),
      ];
      expect(await outcomesOf(calls)).toEqual(['no-capacity', 'ok', 'ok']);
    });

    it('keeps no secret', async () => {
      const { ledger } = await open();
      const idempotency = { key: 'k', fingerprint: 'f', redact: ({ id }) => ({ id }) };
      const send = () => write(ledger, () => ({ id: 1, secret: 's' }), { idempotency });
      expect([await send(), await send()]).toEqual([{ id: 1, secret: 's' }, { id: 1 }]);
    });

    it('undoes a command whose reply cannot be kept', async () => {
      const { ledger } = await open();
      const command = (draft) => ({ ...project('a')(draft), size: 1n });
      expect(await outcomesOf([write(ledger, command, keyed())])).toEqual(['error']);
      expect(await projectsOf(ledger)).toEqual([]);
    });

    it('lasts a full day, and is then forgotten', async () => {
      const { ledger, clock } = await open();
      const timeOf = () => write(ledger, ({ now }) => now, keyed());
      const first = await timeOf();
      clock.advance(DAY);
      expect([await timeOf(), await timeOf()]).toEqual([first, first]);
      clock.advance(61);
      await write(ledger, project('a'));
      expect(await timeOf()).toBe(clock.now);
    });
  });
}
