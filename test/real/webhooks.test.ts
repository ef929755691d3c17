import { afterAll, beforeAll, expect, test } from 'vitest';
import { collect, createClient } from '../../src/client/index.ts';
import { startPostgres } from '../support/postgres.ts';
import { ADMIN_TOKEN, ROOT, startProcess } from '../support/processes.ts';
import { startReceiver } from '../support/receiver.ts';
import { forThisTest } from '../support/scratch.ts';

const SERVER = [process.execPath, '--import', 'tsx', `${ROOT}test/real/webhook-server.ts`];
const HOST = { resources: { cpu: 1 } };
let postgres: Awaited<ReturnType<typeof startPostgres>>;

beforeAll(async () => {
  postgres = await startPostgres();
});
afterAll(() => postgres.stop());

async function subscribedSite() {
  const [database, receiver] = [await postgres.createDatabase(), await startReceiver()];
  async function start() {
    const server = await forThisTest(startProcess([...SERVER, database, String(receiver.port)]));
    return { ...server, client: createClient({ url: server.url, token: ADMIN_TOKEN }) };
  }
  const first = await start();
  await first.client.subscriptions.create({ url: receiver.url });
  return { receiver, first, start };
}

test('two processes deliver each event once and in order, and stop cleanly', async () => {
  const { receiver, first, start } = await subscribedSite();
  const second = await start();
  await Promise.all(
    [first, second].map(async ({ client }, side) => {
      for (let index = 0; index < 50; index++) await client.providers.put(`h${side}-${index}`, HOST);
    }),
  );
  await receiver.received(100);
  const events = await collect(first.client.events.all());
  expect(await Promise.all([first.stop(), second.stop()])).toEqual([0, 0]);
  expect(receiver.events()).toEqual(events);
});

test('a process that is killed in the middle of a delivery is taken over', async () => {
  const { receiver, first, start } = await subscribedSite();
  const starting = start();
  receiver.answerWith('silence');
  await first.client.providers.put('h1', HOST);
  await receiver.received(1);
  await first.stop('SIGKILL');
  receiver.answerWith(204);
  await (await starting).client.providers.put('h2', HOST);
  await receiver.received(3);
  expect(receiver.events().map(({ data }) => data.name)).toEqual(['h1', 'h1', 'h2']);
  expect(receiver.posts[1]!.headers['webhook-id']).toBe(receiver.posts[0]!.headers['webhook-id']);
});
