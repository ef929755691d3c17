import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { openTestLedger } from '../support/ledger.ts';
import { outcomesOf, project, projectsOf, write } from './requests.ts';

const WAIT_MILLISECONDS = 250;

beforeEach(() => void vi.useFakeTimers({ toFake: ['performance'] }));
afterEach(() => void vi.useRealTimers());

/** A ledger whose next `lost` waits for the head time out, while a rival commits during each, or is stuck. */
async function contended() {
  const { ledger: rival, database } = await openTestLedger();
  const head = { lost: 0, isStuck: false, isCut: false };
  async function transaction(mode, work) {
    if (head.isCut) throw new Error('the connection was cut');
    if (mode !== 'write' || head.lost === 0) return database.transaction(mode, work);
    head.lost--;
    vi.advanceTimersByTime(WAIT_MILLISECONDS);
    if (!head.isStuck) await write(rival, project(`rival-${head.lost}`));
    throw Object.assign(new Error('lock timeout'), { code: '55P03' });
  }
  const { ledger } = await openTestLedger({ database: { query: database.query, transaction } });
  const outcome = async () => (await outcomesOf([write(ledger, project('mine'))]))[0];
  return { ledger, rival, head, outcome };
}

test('a write waits for as long as others keep committing', async () => {
  const { head, outcome } = await contended();
  head.lost = 40;
  expect(await outcome()).toBe('ok');
});

test('a head that is stuck refuses one write after four seconds, and the next after one wait', async () => {
  const { head, outcome } = await contended();
  Object.assign(head, { lost: 100, isStuck: true });
  expect([await outcome(), head.lost]).toEqual(['unavailable', 83]);
  expect([await outcome(), head.lost]).toEqual(['unavailable', 82]);
});

test('a head that was stuck long ago is waited for afresh', async () => {
  const { head, outcome } = await contended();
  Object.assign(head, { lost: 18, isStuck: true });
  expect(await outcome()).toBe('unavailable');
  vi.advanceTimersByTime(60_000);
  expect([await outcome(), head.lost]).toEqual(['ok', 0]);
});

test('a read that must confirm the head after a failure waits for a busy one', async () => {
  const { ledger, rival, head, outcome } = await contended();
  head.isCut = true;
  expect(await outcome()).toBe('unavailable');
  await write(rival, project('new'));
  Object.assign(head, { lost: 1, isCut: false });
  expect(await projectsOf(ledger)).toEqual(['new', 'rival-0']);
});
