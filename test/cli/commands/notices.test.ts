import { expect, test } from 'vitest';
import { at } from '../../support/app.ts';
import { openCli } from '../harness.ts';

test('a person says where their mail goes, asks to hear of a job, and reads their notices', async () => {
  const { admin, hosts, person, advance, run, text } = await openCli();
  await hosts(2);
  const ada = await person('ada', { vision: 'lead' });
  const { token } = await admin.tokens.create({ user: 'ada' });
  const asAda = { env: { LEASEHOLD_URL: 'http://leasehold.test', LEASEHOLD_TOKEN: token! } };
  expect(await text('users edit ada --notice-email ada@example.net --mail-zone Europe/Paris', asAda)).toMatch(
    /Notices to +ada@example\.net\nMail zone +Europe\/Paris/,
  );
  expect((await run('users edit ada --email bo@example.org', asAda)).err).toContain('--notice-email');
  await text('projects edit vision --email ci@example.org', asAda);
  expect(await text('projects show vision', asAda)).toContain('ci@example.org');

  const { id } = await ada.leases.create({ name: 'train', start: at(24), end: at(30), reservations: [{}] });
  await admin.leases.delete(id, { reason: 'cooling failed' });
  await text('jobs submit --cpus 1 --for 1h --name sweep --notify', asAda);
  await text('jobs submit --cpus 1 --for 1h --name quiet --notify', asAda);
  await text('jobs edit quiet --no-notify', asAda);
  await text('jobs edit sweep --label a=b', asAda);
  await advance(3600);
  const told = await text('notices --time-zone Asia/Tokyo', asAda);
  expect(told).toMatch(
    /"train" was cancelled by an administrator\n {2}Reason: cooling failed.*09:00 UTC\+09:00.*"sweep" has expired/s,
  );
  expect(told).not.toContain('quiet');
  expect(await text('notices --last 1', asAda)).not.toContain('train');
});
