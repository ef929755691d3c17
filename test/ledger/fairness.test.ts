import { expect, test } from 'vitest';
import { ConcurrencyLimiter, Shares } from '../../src/ledger/fairness.ts';
import { openLedger } from '../../src/ledger/open.ts';
import { openTestLedger } from '../support/ledger.ts';
import { outcomesOf, project, write } from './requests.ts';

function spin(milliseconds: number) {
  for (const end = performance.now() + milliseconds; performance.now() < end; );
}

test.each([
  [1, 60],
  [2, 40],
  [5, 20],
])('%i flooding groups get %i of 120 each, and leave room for a quiet one', (floods, each) => {
  const shares = new Shares(60);
  const held = Array(floods).fill(0);
  for (let turn = 0; turn < 1000; turn++) if (shares.take(`flood${turn % floods}`)) held[turn % floods]++;
  expect(held).toEqual(Array(floods).fill(each));
  expect(shares.take('quiet')).toBe(true);
  for (const [flood, amount] of held.entries()) shares.giveBack(`flood${flood}`, amount);
  shares.giveBack('quiet');
  expect([shares.canTake('flood0', 60), shares.canTake('flood0', 61)]).toEqual([true, false]);
});

test('a limiter runs few tasks at once, each queue group in order, and frees the place of one that fails', async () => {
  const limiter = new ConcurrencyLimiter(2);
  const started: string[] = [];
  let [running, most] = [0, 0];
  const run = (queueGroup, index) =>
    limiter.run(queueGroup, async () => {
      started.push(`${queueGroup}${index}`);
      most = Math.max(most, ++running);
      await new Promise(setImmediate);
      running--;
      if (index % 2) throw new Error('failed');
    });
  const groups = ['a', 'b', 'c', 'd'];
  await Promise.allSettled(
    groups.flatMap((queueGroup) => [0, 1, 2, 3, 4].map((index) => run(queueGroup, index))),
  );
  expect(most).toBe(3);
  for (const queueGroup of groups)
    expect(started.filter(([first]) => first === queueGroup)).toEqual(
      [0, 1, 2, 3, 4].map((n) => queueGroup + n),
    );
  expect(started.indexOf('d0')).toBeLessThan(started.indexOf('a4'));
});

test("heavy reads hold up neither another queue group's read nor a write", async () => {
  const { ledger } = await openTestLedger();
  const order: string[] = [];
  const flood = Array.from({ length: 5 }, () =>
    ledger.inQueueGroup('flood').read(() => {
      spin(11);
      order.push('flood');
    }),
  );
  const quiet = ledger.inQueueGroup('quiet').read(() => order.push('read'));
  await Promise.all([...flood, quiet, write(ledger, () => order.push('write'))]);
  expect(order.slice(0, 3)).toEqual(['flood', 'write', 'read']);
});

test("reads get a turn after a runtime's count of writes, however little time those took", async () => {
  const { database, logger, policy, newId } = await openTestLedger();
  const ledger = await openLedger({ database, logger, policy, newId, batchRequests: 2 });
  let decided = 0;
  let seen: Promise<number> | undefined;
  const command = () => {
    decided++;
    seen ??= ledger.read(() => decided);
  };
  await Promise.all(Array.from({ length: 5 }, () => write(ledger, command)));
  expect(await seen).toBeLessThanOrEqual(2);
});

test('waiting readers are bounded, and only the queue group that floods is refused', async () => {
  const { ledger } = await openTestLedger();
  const read = (queueGroup) => ledger.inQueueGroup(queueGroup).read(() => null);
  const flood = Array.from({ length: 10_001 }, () => read('flood'));
  expect((await outcomesOf([...flood, read('quiet')])).slice(-3)).toEqual(['ok', 'unavailable', 'ok']);
});

test("a queue group's table queries wait behind few of another's", async () => {
  const { ledger } = await openTestLedger();
  await write(ledger, project('a'));
  const order: string[] = [];
  const list = (queueGroup) =>
    ledger
      .inQueueGroup(queueGroup)
      .list('leases', { projects: null, limit: 1 })
      .then(() => order.push(queueGroup));
  await Promise.all([...Array.from({ length: 50 }, () => list('flood')), list('quiet')]);
  expect(order.indexOf('quiet')).toBeLessThan(5);
});

test("few of a queue group's searches are under way at once, and another queue group's starts beside them", async () => {
  const { ledger } = await openTestLedger();
  const begun: string[] = [];
  const search = (queueGroup) => ledger.inQueueGroup(queueGroup).search(async () => begun.push(queueGroup));
  await Promise.all([...Array.from({ length: 100 }, () => search('flood')), search('quiet')]);
  expect([begun.indexOf('quiet'), begun.length]).toEqual([32, 101]);
});
