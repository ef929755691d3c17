import { expect, test } from 'vitest';
import { APP_URL } from '../../support/app.ts';
import { openCli } from '../harness.ts';

test('a link logs its user in once, even after a mail program has changed it', async () => {
  const { admin, run, text } = await openCli();
  const atHome = { env: {} };
  await admin.projects.put('vision');
  const link = await text('invites create ada --project vision=lead --expires 2d --email ada@example.org');
  expect(link).toMatch(/^http:\/\/leasehold\.test\/invite#lhi_[0-9a-f]{64}$/);
  expect(await text('invites')).toMatch(/ada +lead of vision +token:admin/);
  expect(await text('invites show ada')).toMatch(/ada \(new\).*ada@example\.org/s);

  expect(await run(`login ${APP_URL}/invite`, atHome)).toMatchObject({
    code: 2,
    err: expect.stringContaining('not whole'),
  });
  expect(await text(`login <${link.replace('#', '%23')}>`, atHome)).toContain('as ada (lead of vision)');
  expect(await run(`login ${link}`, atHome)).toMatchObject({
    code: 3,
    err: expect.stringContaining('ask for a new one'),
  });

  const second = await text('invites create bo -p vision', atHome);
  expect(await text('invites revoke bo', atHome)).toBe('Revoked the invite of bo.');
  expect((await run(`login ${second}`, atHome)).code).toBe(3);
  expect(await text('whoami', atHome)).toBe(`ada (lead of vision) at ${APP_URL}`);
});
