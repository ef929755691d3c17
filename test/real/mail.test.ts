import { afterAll, beforeAll, expect, test } from 'vitest';
import { createClient } from '../../src/client/index.ts';
import { startPostgres } from '../support/postgres.ts';
import { ADMIN_TOKEN, LEASEHOLD, run, startServe } from '../support/processes.ts';
import { forThisTest, scratchFolder } from '../support/scratch.ts';
import { loopbackCertificate, startSmtp } from '../support/smtp.ts';

const PASSWORD = 'hunter2';
let postgres: Awaited<ReturnType<typeof startPostgres>>;

beforeAll(async () => {
  postgres = await startPostgres();
});
afterAll(() => postgres.stop());

test('two servers on PostgreSQL send each message once, over STARTTLS, and log no password', async () => {
  const { file, ...pair } = await loopbackCertificate();
  const smtp = await startSmtp({ ...pair, login: ['lab', PASSWORD] });
  const env = {
    DATABASE_URL: await postgres.createDatabase(),
    LEASEHOLD_SMTP_URL: `smtp://lab:${PASSWORD}@${smtp.address}?ca=${file}`,
    LEASEHOLD_PUBLIC_URL: 'https://gpus.example.org',
  };
  const servers = await Promise.all([forThisTest(startServe(env)), forThisTest(startServe(env))]);
  const admin = createClient({ url: servers[0].url, token: ADMIN_TOKEN });
  const names = Array.from({ length: 10 }, (_, index) => `u${index}`);
  await admin.providers.put('h1', { resources: { cpu: 10 } });
  await admin.projects.put('class');
  for (const name of [...names, 'gone'])
    await admin.users.put(name, { projects: { class: 'member' }, email: `${name}@example.org` });
  smtp.faults.recipients.set('gone@example.org', 550);
  const reservations = [{ count: 11, resources: { cpu: 0.5 }, assignTo: ['gone', ...names] }];
  const { id } = await admin.leases.create({
    start: 'now',
    duration: '1h',
    warnBefore: '3599s',
    reservations,
  });
  await smtp.received(20);
  expect(await Promise.all(servers.map(({ stop }) => stop()))).toEqual([0, 0]);
  expect(
    smtp.inbox.map(({ recipients, subject }) => `${recipients} ${subject!.split(' ')[2]}`).sort(),
  ).toEqual(names.flatMap((name) => [`${name}@example.org ends`, `${name}@example.org is`]));
  expect(smtp.inbox[0]).toMatchObject({
    isSecure: true,
    user: 'lab',
    text: expect.stringContaining(`https://gpus.example.org/#/leases/${id}`),
  });
  const log = servers.flatMap((server) => server.log).join('\n');
  expect(log).toContain('Mail was refused');
  expect(log).not.toContain(PASSWORD);
});

test('test-mail tells whether mail works, and a bad URL stops serve before it starts', async () => {
  const smtp = await startSmtp();
  const tryMail = () =>
    run([...LEASEHOLD, 'test-mail', 'ada@example.org'], { env: { LEASEHOLD_SMTP_URL: smtp.url } });
  expect(await tryMail()).toMatchObject({ code: 0, out: expect.stringContaining('took a message') });
  smtp.faults.connect = 421;
  expect(await tryMail()).toMatchObject({ code: 7, err: expect.stringContaining('421') });
  const env = { LEASEHOLD_SMTP_URL: `lab:${PASSWORD}@relay`, LEASEHOLD_DATA_DIR: scratchFolder() };
  const { code, out, err } = await run([...LEASEHOLD, 'serve', '--port', '0'], { env });
  expect([code, out]).toEqual([2, '']);
  expect(err).toMatch(/LEASEHOLD_SMTP_URL: write it like/);
  expect(err).not.toContain(PASSWORD);
});
