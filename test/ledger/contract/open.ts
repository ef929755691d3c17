import { onTestFinished } from 'vitest';
import type { Database } from '../../../src/ledger/database.ts';
import type { Ledger } from '../../../src/ledger/ledger.ts';
import { openTestLedger } from '../../support/ledger.ts';

/** Stands between a ledger and its real database, to watch statements or to break a write as a network would. */
function interpose(real: Database) {
  const faults = {
    statements: [] as string[],
    writes: 0,
    isAway: false,
    /** Each runs once, at the next write. */
    beforeCommit: [] as (() => unknown)[],
    afterCommit: [] as (() => unknown)[],
  };
  const watched = (session) => ({
    query(text, params, options) {
      faults.statements.push(text);
      if (faults.isAway) return Promise.reject(new Error('refused'));
      // To come before the commit, a fault must keep the last statement from taking it along.
      const isLast = options?.isLast && faults.beforeCommit.length === 0;
      return session.query(text, params, { ...options, isLast });
    },
  });
  const database: Database = {
    ...watched(real),
    async transaction(mode, work) {
      if (mode === 'write') faults.writes++;
      const result = await real.transaction(mode, async (session) => {
        const result = await work(watched(session));
        if (mode === 'write') await faults.beforeCommit.shift()?.();
        return result;
      });
      if (mode === 'write') await faults.afterCommit.shift()?.();
      return result;
    },
  };
  return { database, faults };
}

/** Pruning follows a reply, and would deadlock with the next test as that empties the tables. */
export function closedAfterTest(ledger: Ledger) {
  onTestFinished(() => ledger.close());
  return ledger;
}

export async function openWatched(real: Database) {
  const { database, faults } = interpose(real);
  const opened = await openTestLedger({ database });
  closedAfterTest(opened.ledger);
  return { ...opened, reopen: async () => closedAfterTest(await opened.reopen()), faults };
}

/** Opens a ledger on an empty database. */
export type Open = () => ReturnType<typeof openWatched>;
