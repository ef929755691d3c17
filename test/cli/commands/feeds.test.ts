import { expect, test } from 'vitest';
import { openCli } from '../harness.ts';

test('a feed is made, listed, shown and revoked by its name', async () => {
  const { app, admin, text } = await openCli();
  await admin.projects.put('vision');
  const url = await text('feeds create --name phone -p vision');
  expect(await (await app.request(url)).text()).toContain('X-WR-CALNAME:phone');
  expect(await text('feeds')).toMatch(/phone +the site's token +all leases of vision/);
  expect(await text('feeds show phone')).not.toContain('lhf_');
  expect(await text('feeds revoke phone')).toMatch(/^Revoked the feed phone/);
  expect((await app.request(url)).status).toBe(404);
});
