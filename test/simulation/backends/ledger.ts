import type { Database } from '../../../src/ledger/database.ts';
import { readChanges } from '../../../src/ledger/tables/change-log.ts';
import { seededIds } from '../../support/ids.ts';
import { emptyDatabase, openTestLedger, testClock } from '../../support/ledger.ts';
import { T0 } from '../../support/site.ts';
import type { Backend, Fault } from './backend.ts';

/** A database whose connection breaks once, around the commit of the next write. */
function breakable(database: Database, next: { fault?: Fault }): Database {
  return {
    query: (...args) => database.query(...args),
    async transaction(mode, work) {
      const fault = mode === 'write' ? next.fault : undefined;
      if (fault) next.fault = undefined;
      const result = await database.transaction(mode, async (session) => {
        const done = await work(session);
        if (fault === 'before') throw new Error('The connection broke before the commit');
        return done;
      });
      if (fault === 'after') throw new Error('The connection broke after the commit');
      return result;
    },
  };
}

/** Two servers' ledgers on one embedded PostgreSQL. They take turns, so each must catch up with the other. */
export async function ledgerBackend(seed: number) {
  const database = await emptyDatabase();
  const next: { fault?: Fault } = {};
  const clock = testClock(T0);
  const opened = await openTestLedger({ database: breakable(database, next), clock, newId: seededIds(seed) });
  const ledgers = [opened.ledger, await opened.reopen()];
  const backend: Backend = {
    ticksBeforeCommands: true,
    setClock(now) {
      clock.now = now;
      ledgers.reverse();
    },
    send({ command, caller, args }, fault) {
      next.fault = fault;
      return ledgers[0]!.write({
        queueGroup: caller.actor,
        command(draft) {
          draft.actor = caller.actor;
          return command(draft, caller, ...(args as never[]));
        },
      });
    },
    tick: () => ledgers[0]!.tick(),
    async restart() {
      await ledgers[0]!.close();
      ledgers[0] = await opened.reopen();
    },
    changesAfter: (seq) => readChanges(database, seq + 1, Number.MAX_SAFE_INTEGER),
    view: () => ledgers[0]!.read((view) => view),
  };
  return { backend, database, logger: opened.logger };
}
