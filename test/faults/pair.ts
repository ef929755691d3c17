import postgres from 'postgres';
import { expect, onTestFinished } from 'vitest';
import { startPostgres } from '../support/postgres.ts';

/** The settings that docs/operations.md gives. A standby copies them, so they hold after a promotion too. */
const REPLICATION = { synchronous_standby_names: '*', wal_keep_size: '1GB' };

/** A primary and its synchronous standby, on two ports that they swap at each failover. */
export async function startPair() {
  const primary = await startPostgres();
  const database = new URL(await primary.createDatabase()).pathname;

  async function awaitStandby() {
    const isInSync = () => pair.ask(`select from pg_stat_replication where sync_state = 'sync'`);
    await expect.poll(isInSync, { message: 'The standby does not follow' }).toHaveLength(1);
  }

  const pair = {
    primary,
    standby: primary,
    awaitStandby,
    urlVia: (ports: number[]) =>
      `postgres://postgres@${ports.map((port) => `127.0.0.1:${port}`).join()}${database}`,

    /** Runs a statement on the primary. */
    async ask(statement: string) {
      const client = postgres(pair.urlVia([pair.primary.port]), { max: 1, fetch_types: false });
      return [...(await client.unsafe(statement).finally(() => client.end()))];
    },

    /** Cancels the commits that wait for the standby, as an impatient operator might, and returns them. */
    cancelCommits: () =>
      pair.ask(`select pg_cancel_backend(pid) from pg_stat_activity where wait_event = 'SyncRep'`),

    /** Throws away the primary, promotes the standby, and gives that a new one. */
    async failOver() {
      const { port } = pair.primary;
      await pair.primary.stop();
      await pair.standby.promote();
      pair.primary = pair.standby;
      pair.standby = await startPostgres({ port, standbyOf: pair.primary });
      await awaitStandby();
    },
  };
  onTestFinished(async () => {
    for (const server of [pair.standby, pair.primary]) await server.stop();
  });
  for (const [name, value] of Object.entries(REPLICATION))
    await pair.ask(`alter system set ${name} = '${value}'`);
  await pair.ask('select pg_reload_conf()');
  pair.standby = await startPostgres({ standbyOf: primary });
  await awaitStandby();
  return pair;
}

export type Pair = Awaited<ReturnType<typeof startPair>>;
