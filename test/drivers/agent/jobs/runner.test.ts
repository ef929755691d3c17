import { expect, test } from 'vitest';
import { exemptionsOf } from '../../../../src/drivers/agent/accounts.ts';
import { JobRunner } from '../../../../src/drivers/agent/jobs/runner.ts';
import { openTestApp } from '../../../support/app.ts';
import { openTestDriver } from '../../../support/driver.ts';
import { scratchFolder } from '../../../support/scratch.ts';
import { noConfinement } from '../no-confinement.ts';

/** The job runner on the app in process, for all that starts no process. */
async function lab(login?: string) {
  const site = await openTestApp();
  const driver = await openTestDriver(site, {
    inventory: async () => [{ name: 'h', resources: { cpu: 2 } }],
    enforce: (pass) => runner.enforce(pass),
  });
  const runner = new JobRunner('h', exemptionsOf(), noConfinement(), {
    ...driver.settings,
    stateDir: scratchFolder(),
  });
  const ada = await site.person('ada', { vision: 'member' });
  await site.admin.users.update('ada', { login });
  await driver.round();
  const grants = driver.settings.client.grants('lab');
  const submit = (fields) => ada.jobs.create({ resources: { cpu: 1 }, ...fields });
  return { ...site, driver, ada, grants, submit };
}

test.each([
  ['with no login', undefined, { command: 'true' }, 'users edit NAME --login'],
  ['with no account here', 'lh-no-such-account', { command: 'true' }, 'no account "lh-no-such-account"'],
  ['as root', 'root', { command: 'true' }, 'root’s user or group id'],
  ['as a service’s account', 'daemon', { command: 'true' }, 'is a system or exempt account'],
  ['as nobody', 'nobody', { command: 'true' }, 'is a system or exempt account'],
  ['with an image', 'nobody', { image: 'debian', command: 'true' }, 'runs commands, and not images'],
])('a job %s fails, says why, and frees the host', async (_, login, fields, message) => {
  const { ada, driver, grants, submit } = await lab(login);
  const { id } = await submit(fields);
  await driver.round();
  expect(await ada.jobs.get(id)).toMatchObject({
    status: 'failed',
    reason: expect.stringContaining(message),
  });
  await driver.round();
  expect((await grants.list()).items).toEqual([]);
});

test('a job with no command is confirmed, and keeps its capacity through its notice', async () => {
  const { ada, driver, grants, submit, advance } = await lab();
  const { id } = await submit({ notice: '1m', onReclaim: 'stop' });
  await driver.round();
  expect((await grants.list()).items).toMatchObject([{ state: 'present' }]);
  await ada.leases.create({ start: 'now', duration: '1h', reservations: [{}] });
  await driver.round();
  expect((await ada.jobs.get(id)).status).toBe('reclaiming');
  await advance(60);
  await driver.round();
  expect((await grants.list()).items).toMatchObject([{ lease: expect.any(String), want: 'present' }]);
});

test('a job that was started, by an agent that has lost its folder, is not started again', async () => {
  const { ada, driver, grants, submit } = await lab('nobody');
  const { id } = await submit({ command: 'true' });
  await grants.report((await grants.list()).items[0]!.id, { state: 'present' });
  await driver.round();
  expect((await ada.jobs.get(id)).reason).toContain('will not start it twice');
});
