import postgresClient from 'postgres';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { createClient } from '../../src/client/index.ts';
import { startPostgres } from '../support/postgres.ts';
import { ADMIN_TOKEN, LEASEHOLD, run, startServe } from '../support/processes.ts';
import { forThisTest, scratchFolder } from '../support/scratch.ts';

let postgres: Awaited<ReturnType<typeof startPostgres>>;

beforeAll(async () => {
  postgres = await startPostgres();
});
afterAll(() => postgres.stop());

const leasehold = (env, ...args: string[]) => run([...LEASEHOLD, ...args], { env });

describe('leasehold serve', () => {
  it('logs the CLI in on a first start, keeps its folder to itself, and logs no secret', async () => {
    const env = { HOME: scratchFolder(), LEASEHOLD_ADMIN_TOKEN: undefined };
    const server = await forThisTest(startServe(env));
    expect(await leasehold(env, 'users', 'list', '--json')).toMatchObject({ code: 0 });
    expect(await leasehold(env, 'serve', '--port', '0')).toMatchObject({
      code: 1,
      err: expect.stringMatching(/data folder .* is in use/),
    });
    expect(server.log.join('\n')).not.toContain('lh_');
  });

  it('holds jobs to the caps that it was given', async () => {
    const env = { DATABASE_URL: await postgres.createDatabase() };
    const { url } = await forThisTest(startServe(env, '--max-notice', '1h', '--max-min-run', '1m'));
    const client = createClient({ url, token: ADMIN_TOKEN });
    await client.providers.put('host', { resources: { cpu: 8 } });
    expect(await client.jobs.create({ notice: '1h' })).toMatchObject({ status: 'running' });
    await expect(client.jobs.create({ minRun: '2m' })).rejects.toThrow(/at most 1m/);
  });

  it.each([
    ['an unknown user', () => `postgres://nobody:hunter2@127.0.0.1:${postgres.port}/postgres`],
    ['a port that is no number', () => 'postgres://me:hunter2@127.0.0.1:port/site'],
    ['another scheme', () => 'mysql://me:hunter2@127.0.0.1/site'],
  ])('refuses a DATABASE_URL with %s, and does not repeat its password', async (_, url) => {
    const { code, out, err } = await leasehold({ DATABASE_URL: url() }, 'serve', '--port', '0');
    expect([code, err]).toEqual([1, expect.stringContaining('DATABASE_URL')]);
    expect(out + err).not.toContain('hunter2');
  });
});

describe('leasehold migrate', () => {
  it('applies each migration once', async () => {
    const env = { DATABASE_URL: await postgres.createDatabase() };
    const applied = async () => JSON.parse((await leasehold(env, 'migrate', '--json')).out).applied;
    expect(await applied()).toBeGreaterThan(0);
    expect(await applied()).toBe(0);
  });
});

describe('leasehold check', () => {
  it('exits with 1 and names a host that is promised twice', async () => {
    const env = { DATABASE_URL: await postgres.createDatabase() };
    const client = createClient({ url: (await forThisTest(startServe(env))).url, token: ADMIN_TOKEN });
    for (const name of ['first', 'second']) {
      await client.providers.put(name, { resources: { cpu: 8 } });
      await client.leases.create({ start: 'now', duration: '1h', reservations: [{ count: 1 }] });
    }
    const sql = postgresClient(env.DATABASE_URL);
    await sql`update leases set reservations = replace(reservations::text, 'second', 'first')::jsonb`.finally(
      () => sql.end(),
    );
    expect(await leasehold(env, 'check')).toMatchObject({ code: 1, out: expect.stringContaining('first') });
  });

  it('does not pass a database that was never set up', async () => {
    for (const env of [
      { LEASEHOLD_DATA_DIR: scratchFolder() },
      { DATABASE_URL: await postgres.createDatabase() },
    ]) {
      expect(await leasehold(env, 'check')).toMatchObject({
        code: 4,
        err: expect.stringMatching(/no Leasehold/),
      });
    }
  });
});
