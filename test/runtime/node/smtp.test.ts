import { expect, test } from 'vitest';
import { testMail } from '../../../src/runtime/node/smtp.ts';
import { loopbackCertificate, startSmtp } from '../../support/smtp.ts';

const login: [string, string] = ['lab@example.org', 'p/ss?w#rd%'];
const CREDENTIALS = login.map(encodeURIComponent).join(':');

/** What `leasehold test-mail` prints, or the message of its failure. */
async function tryUrl(url: string, env = {}) {
  let said = '';
  const printer = {
    json: false,
    print: (_: unknown, describe: () => unknown) => (said = String(describe())),
    hint() {},
  };
  await testMail('ada@example.org', { LEASEHOLD_SMTP_URL: url, ...env }, printer).catch((error) => {
    said = error.message;
  });
  expect(said).not.toMatch(/ss\?w|ss%3Fw/);
  return said;
}

async function startSecureSmtp(secure = false) {
  const { file, ...pair } = await loopbackCertificate();
  return { file, ...(await startSmtp({ ...pair, login, secure })) };
}

test.each([
  ['smtp', false],
  ['smtps', true],
])('%s:// signs in over TLS, and sends as that user', async (scheme, secure) => {
  const { address, file, inbox } = await startSecureSmtp(secure);
  expect(await tryUrl(`${scheme}://${CREDENTIALS}@${address}?ca=${file}`)).toBe(
    `${address} took a message from lab@example.org to ada@example.org.`,
  );
  expect(inbox).toMatchObject([{ isSecure: true, user: login[0], sender: login[0] }]);
});

test('STARTTLS is used where it is offered, unless it is switched off', async () => {
  const { file, ...pair } = await loopbackCertificate();
  const { url, inbox } = await startSmtp(pair);
  await tryUrl(`${url}?ca=${file}`);
  await tryUrl(`${url}?tls=off`);
  expect(inbox.map(({ isSecure }) => isSecure)).toEqual([true, false]);
});

test('a password goes neither in the clear nor to an unknown certificate, unless the URL says so', async () => {
  const [plain, untrusted] = [await startSmtp({ login }), await startSecureSmtp()];
  expect(await tryUrl(`smtp://${CREDENTIALS}@${plain.address}`)).toMatch(/STARTTLS.*add \?tls=off/);
  expect(await tryUrl(`smtp://${CREDENTIALS}@${untrusted.address}`)).toMatch(/certificate.*\?ca=FILE/);
  expect([plain.seen.logins, untrusted.seen.logins]).toEqual([0, 0]);
  expect(await tryUrl(`smtp://${CREDENTIALS}@${plain.address}?tls=off`)).toContain('took a message');
});

test('each mistake is named with its remedy', async () => {
  const { address, file, faults } = await startSecureSmtp();
  const attempt = (front: string) => tryUrl(`${front}${address}?ca=${file}`);
  expect(await attempt('smtp://lab:wrong@')).toMatch(/535.*check the user and the password/);
  expect(await attempt('smtp://')).toMatch(/530.*check the user and the password/);
  expect(await attempt(`smtps://${CREDENTIALS}@`)).toMatch(/does not begin with TLS, so use smtp:/);
  faults.data = 554;
  expect(await attempt(`smtp://${CREDENTIALS}@`)).toMatch(/^Nothing was sent through .* 554 Not here$/);
  expect(await tryUrl('')).toContain('LEASEHOLD_SMTP_URL is not set');
});

test('the sender’s name stays a name', async () => {
  const { url, inbox } = await startSmtp();
  await tryUrl(url, { LEASEHOLD_MAIL_FROM: '"Lab, GPU; é" <leases@example.org>' });
  expect(inbox[0]!.from!.value).toEqual([{ name: 'Lab, GPU; é', address: 'leases@example.org' }]);
  expect(inbox[0]!.messageId).toMatch(/^<test\.[\w-]+@example\.org>$/);
});
