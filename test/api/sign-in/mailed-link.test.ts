import { expect, test } from 'vitest';
import { mailSettingsIn } from '../../../src/runtime/node/mail-settings.ts';
import { smtpTransport } from '../../../src/runtime/node/smtp.ts';
import { openTestApp } from '../../support/app.ts';
import { startSmtp } from '../../support/smtp.ts';

const ask = (app, email) =>
  app.request('http://forged.test/auth/mail', {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ email }),
  });

async function openSite() {
  const smtp = await startSmtp();
  const settings = mailSettingsIn({ LEASEHOLD_SMTP_URL: smtp.url, LEASEHOLD_MAIL_FROM: 'site@example.org' });
  const site = await openTestApp({ publicUrl: 'https://lab.test', sendMail: smtpTransport(settings!) });
  await site.admin.users.put('ada', { email: 'Ada@example.org' });
  const inviteIn = async (count) =>
    site.withToken(/https:\/\/lab\.test\/invite#(\w+)/.exec((await smtp.received(count)).at(-1)!.text!)![1]!)
      .invites;
  const openLinks = async () => (await site.admin.invites.list()).items.length;
  return { ...site, smtp, inviteIn, openLinks };
}

test('a link goes to the address on record and signs in once, and a stranger gets the same answer', async () => {
  const { app, smtp, inviteIn, withToken } = await openSite();
  const replies = [await ask(app, 'nobody@example.org'), await ask(app, ' ada@EXAMPLE.org')];
  for (const reply of replies) expect([reply.status, await reply.text()]).toEqual([202, '']);
  const invite = await inviteIn(1);
  expect(smtp.inbox.map(({ recipients }) => recipients)).toEqual([['Ada@example.org']]);
  expect(await withToken((await invite.accept()).token!).me()).toMatchObject({ user: 'ada' });
  await expect(invite.accept()).rejects.toThrow(/used/);
});

test('an address that a person chose for notices neither gets a link nor asks for one', async () => {
  const { app, admin, smtp, inviteIn, openLinks } = await openSite();
  await admin.users.update('ada', { noticeEmail: 'own@example.net' });
  await admin.users.put('eve', { noticeEmail: 'ada@example.org' });
  await ask(app, 'own@example.net');
  await ask(app, 'ada@example.org');
  await inviteIn(1);
  expect(smtp.inbox.map(({ recipients }) => recipients)).toEqual([['Ada@example.org']]);
  expect(await openLinks()).toBe(1);
});

test('a person gets three links in an hour, and no more', async () => {
  const { app, smtp, advance, openLinks } = await openSite();
  for (let n = 0; n < 6; n++) await ask(app, 'ada@example.org');
  await smtp.received(3);
  expect(await openLinks()).toBe(3);
  await advance(3600);
  expect(await openLinks()).toBe(0);
});

test.each([
  [{ email: 'new@example.org' }],
  [{ disabled: true }],
  [{ identity: { issuer: 'https://id.example.org', subject: '1' } }],
])('a link ends, and no other is made, after %o', async (change) => {
  const { app, admin, inviteIn, openLinks } = await openSite();
  await ask(app, 'ada@example.org');
  const invite = await inviteIn(1);
  await admin.users.update('ada', change);
  await ask(app, 'ada@example.org');
  await expect(invite.accept()).rejects.toThrow(/revoked/);
  expect(await openLinks()).toBe(0);
});

test('a link that cannot be mailed is logged, and does not count against the person', async () => {
  const { app, smtp, logger, openLinks } = await openSite();
  smtp.faults.connect = 554;
  await ask(app, 'ada@example.org');
  await expect
    .poll(() => JSON.stringify(logger.entries), { timeout: 20_000 })
    .toContain('could not be mailed');
  await expect.poll(openLinks).toBe(0);
});

test('a site without mail says whom to ask', async () => {
  const reply = await ask((await openTestApp()).app, 'ada@example.org');
  expect([reply.status, (await reply.json()).detail]).toEqual([404, expect.stringContaining('ask a lead')]);
});
