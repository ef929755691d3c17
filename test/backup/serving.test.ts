import { buffer } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import { expect, it } from 'vitest';
import { openTestApp } from '../support/app.ts';
import { contentOf, restore } from './support.ts';

/** With more than a stream's buffers hold, in rows of many widths that do not compress. */
async function openLargeSite() {
  const site = await openTestApp();
  await site.hosts(1);
  await site.database.query(`insert into idempotency_keys
    select n, '', (select string_agg(md5(n || ' ' || i), '') from generate_series(0, n % 120) as i), now()
    from generate_series(1, 600) as n`);
  return site;
}

it('a slow reader holds up no request, and gets the site as it was when they asked', async () => {
  const { admin, database } = await openLargeSite();
  const before = await contentOf(database);
  const backup = await admin.backup();
  await admin.projects.put('later');
  await admin.providers.delete('h1');
  await restore(
    database,
    gunzipSync(await buffer(backup))
      .toString()
      .trimEnd()
      .split('\n'),
  );
  expect(await contentOf(database)).toEqual(before);
});

it('one backup is made at a time, and one that is abandoned leaves nothing behind', async () => {
  const { admin, database } = await openLargeSite();
  const abandoned = await admin.backup();
  await expect(admin.backup()).rejects.toThrow(/another backup/);
  await abandoned.cancel();
  await expect.poll(() => database.query(`select from pg_class where relpersistence = 't'`)).toEqual([]);
  expect((await buffer(await admin.backup())).length).toBeGreaterThan(500_000);
});

it('a served database is audited through its server', async () => {
  const { admin, database, hosts } = await openTestApp();
  await hosts(1);
  expect(await admin.check()).toEqual({ ok: true, findings: [] });
  await database.query('delete from providers');
  expect(await admin.check()).toEqual({
    ok: false,
    findings: [{ promise: 2, detail: expect.stringContaining('h1') }],
  });
});
