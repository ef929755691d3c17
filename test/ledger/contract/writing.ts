import { describe, expect, it } from 'vitest';
import { MAX_QUEUED_PER_GROUP } from '../../../src/ledger/writing/writer.ts';
import { KINDS } from '../../../src/model/change.ts';
import { Refusal } from '../../../src/model/refusal.ts';
import { SITE_ADMIN } from '../../../src/scheduler/access/callers.ts';
import { deleteProject } from '../../../src/scheduler/commands/people/projects.ts';
import { createToken } from '../../../src/scheduler/commands/people/tokens.ts';
import { putUser } from '../../../src/scheduler/commands/people/users.ts';
import { START } from '../../support/ledger.ts';
import { hosts, job, lease, memoryOf, outcomesOf, project, projectsOf, release, write } from '../requests.ts';
import type { Open } from './open.ts';

export function writingContract(open: Open) {
  describe('writing', () => {
    it('gives every kind of record back unchanged after a restart', async () => {
      const { ledger, reopen } = await open();
      const labels = JSON.parse(
        `{"__proto__": "'); drop table head; --", "size": 0.1, "ok": true, "é": "😀\\\\"}`,
      );
      await write(ledger, hosts(3, { labels, cleaningSeconds: 60, resources: { memory: 2 ** 50 } }));
      await write(ledger, project('constructor'));
      await write(ledger, (draft) =>
        putUser(draft, SITE_ADMIN, 'null', { projects: { constructor: 'lead' } }),
      );
      await write(ledger, (draft) => createToken(draft, SITE_ADMIN, { user: 'null', hash: 'ab' }));
      await write(ledger, release((await write(ledger, lease({ start: START }))).id));
      await write(
        ledger,
        lease({ labels, name: '"', durationSeconds: undefined, end: null, renewWithinSeconds: 9 }),
      );
      await write(ledger, job());

      const memory = await memoryOf(ledger);
      expect(await memoryOf(await reopen())).toEqual(memory);
      expect(KINDS.filter((kind) => memory[kind].size > 0)).toEqual(
        expect.arrayContaining(['projects', 'users', 'tokens', 'providers', 'leases', 'cleanings', 'jobs']),
      );
    });

    it('commits waiting requests together, and a refusal or an exception spoils no batch mate', async () => {
      const { ledger, reopen, faults } = await open();
      const failing = (draft) => {
        project('half-done')(draft);
        throw new Error('a bug');
      };
      const commands = [hosts(1), lease(), lease(), failing, project('kept')];
      const outcomes = await outcomesOf(commands.map((command) => write(ledger, command)));
      expect(outcomes).toEqual(['ok', 'ok', 'no-capacity', 'error', 'ok']);
      expect(faults.writes).toBeLessThan(commands.length);
      expect(await projectsOf(await reopen())).toEqual(['kept']);
    });

    it("leaves a row as the batch's last change to it says", async () => {
      const { ledger, reopen } = await open();
      const remove = (name) => (draft) => deleteProject(draft, SITE_ADMIN, name);
      await write(ledger, project('back'));
      const commands = [project('brief'), remove('brief'), remove('back'), project('back')];
      await Promise.all(commands.map((command) => write(ledger, command)));
      expect(await projectsOf(await reopen())).toEqual(['back']);
    });

    it('recalls a finished lease for a command that names it', async () => {
      const { ledger } = await open();
      await write(ledger, hosts(1));
      const { id } = await write(ledger, lease());
      const cancelled = await write(ledger, release(id));
      expect(await write(ledger, release(id), { recall: { kind: 'leases', id } })).toEqual(cancelled);
    });

    it('admits a caller under the lock, after the changes before it', async () => {
      const { ledger } = await open();
      const admit = ({ state }) => {
        if (state.records.projects.size > 0) throw new Refusal('unauthenticated', 'revoked');
      };
      const calls = [write(ledger, project('a'), { admit }), write(ledger, project('b'), { admit })];
      expect(await outcomesOf(calls)).toEqual(['ok', 'unauthenticated']);
    });

    it('lets a quiet queue group past a flood, and refuses only the queue group that is full', async () => {
      const { ledger } = await open();
      const order: string[] = [];
      const send = (queueGroup) => write(ledger, () => order.push(queueGroup), { queueGroup });
      const flood = Array.from({ length: MAX_QUEUED_PER_GROUP + 1 }, () => send('flood'));
      const outcomes = await outcomesOf([...flood, send('quiet')]);
      expect(outcomes.slice(-3)).toEqual(['ok', 'unavailable', 'ok']);
      expect(order.indexOf('quiet')).toBe(1);
    });

    it('serves a reader between batches, and never shows it a draft', async () => {
      const { ledger, faults } = await open();
      let seen: Promise<string[]> | undefined;
      faults.beforeCommit.push(() => {
        seen = projectsOf(ledger);
        return new Promise((_, reject) => setImmediate(() => reject(new Error('cut'))));
      });
      expect(await outcomesOf([write(ledger, project('draft'))])).toEqual(['unavailable']);
      expect(await seen).toEqual([]);
    });

    it('shares one head check among waiting readers, of whom one may throw', async () => {
      const { ledger, faults } = await open();
      faults.statements.length = 0;
      const failing = ledger.read(() => JSON.parse('{'));
      expect(await outcomesOf([failing, projectsOf(ledger), projectsOf(ledger)])).toEqual([
        'error',
        'ok',
        'ok',
      ]);
      expect(faults.statements).toHaveLength(1);
    });

    it('finishes what is queued when it closes, and refuses the rest', async () => {
      const { ledger, reopen } = await open();
      const queued = [write(ledger, project('early')), ledger.list('leases', { projects: null, limit: 1 })];
      await ledger.close();
      expect(await projectsOf(await reopen())).toEqual(['early']);
      const outcomes = await outcomesOf([...queued, write(ledger, project('late')), projectsOf(ledger)]);
      expect(outcomes).toEqual(['ok', 'ok', 'unavailable', 'unavailable']);
    });
  });
}
