import { expect, it } from 'vitest';
import { collect } from '../../../src/client/index.ts';
import { at, openTestApp } from '../../support/app.ts';

const RUN = { resources: { cpu: 1 }, command: ['train'] };

async function openLab(labels = {}) {
  const site = await openTestApp();
  await site.hosts(2, { driver: 'lab', labels });
  const driverNamed = async (driver: string) =>
    site.withToken((await site.admin.tokens.create({ role: 'driver', driver })).token!);
  const ada = await site.person('ada', { vision: 'member' });
  const driver = await driverNamed('lab');
  return { ...site, ada, driver, driverNamed, grants: driver.grants('lab') };
}

it('shows the values of secretEnv to the driver alone', async () => {
  const { ada, admin, grants } = await openLab();
  const job = await ada.jobs.create({ ...RUN, secretEnv: { KEY: 'hunter2' } });
  const [grant] = (await grants.list()).items;
  expect(grant!.secretEnv).toEqual({ KEY: 'hunter2' });
  expect((await grants.changes()).jobs[job.id]!.secretEnv).toEqual({ KEY: 'hunter2' });

  expect(job.secretEnv).toEqual({ KEY: null });
  const elsewhere = [
    await admin.jobs.list(),
    await admin.grants('lab').list(),
    await admin.grants('lab').get(grant!.id),
    await admin.grants('lab').changes(),
    await admin.grants('lab').report(grant!.id, { state: 'present' }),
    await collect(admin.events.all()),
  ];
  expect(JSON.stringify(elsewhere)).not.toContain('hunter2');
});

it('refuses a variable that is both plain and secret', async () => {
  const { ada } = await openLab();
  const both = ada.jobs.create({ ...RUN, env: { KEY: 'a' }, secretEnv: { KEY: 'b' } });
  await expect(both).rejects.toThrow(/secretEnv.KEY.*in env too/);
});

it('lets only the driver of a job read its folder, and keeps the upload while the job needs it', async () => {
  const { ada, person, driver, driverNamed } = await openLab();
  const { id } = await ada.uploads.create({ data: 'AAAA' });
  await expect(driver.uploads.get(id)).rejects.toMatchObject({ status: 404 });
  const bo = await person('bo', { vision: 'lead' });
  await expect(bo.jobs.create({ ...RUN, folder: [id] })).rejects.toThrow(/no such upload/);

  const job = await ada.jobs.create({ ...RUN, folder: [id] });
  expect(await driver.uploads.get(id)).toEqual({ data: 'AAAA' });
  await expect((await driverNamed('other')).uploads.get(id)).rejects.toMatchObject({ status: 404 });
  await expect(ada.uploads.delete(id)).rejects.toThrow(/unfinished job/);

  await ada.jobs.delete(job.id);
  const grants = driver.grants('lab');
  for (const grant of (await grants.list()).items) await grants.report(grant.id, { state: 'absent' });
  await ada.uploads.delete(id);
  expect((await ada.uploads.list()).items).toEqual([]);
});

it('refuses a command that no account could run, until the project names one', async () => {
  const { ada, admin, program, grants } = await openLab({ runs: 'command', needsLogin: true });
  const robot = await program('vision');
  await expect(ada.jobs.create(RUN)).rejects.toThrow(/users edit ada --login/);
  await expect(robot.jobs.create(RUN)).rejects.toThrow(/projects edit vision --login/);
  await expect(robot.jobs.create({ ...RUN, image: 'python' })).rejects.toThrow(/none .* runs images/);

  await admin.projects.update('vision', { login: 'vision-bot' });
  await robot.jobs.create(RUN);
  const first = await grants.changes();
  expect(first.grants).toMatchObject([{ login: 'vision-bot' }]);
  await expect(ada.jobs.create(RUN)).rejects.toThrow(/users edit ada --login/);

  await admin.projects.put('vision', { limits: [] });
  expect((await admin.projects.get('vision')).login).toBe('vision-bot');
  await admin.projects.update('vision', { login: 'other-bot' });
  expect((await grants.changes({ cursor: first.cursor })).grants).toMatchObject([{ login: 'other-bot' }]);
});

it('gives each gang on a host a port of its own', async () => {
  const { ada, grants } = await openLab();
  const gang = { ...RUN, count: 2, where: 'name=h1' };
  const jobs = [await ada.jobs.create(gang), await ada.jobs.create(gang), await ada.jobs.create(RUN)];
  const { items } = await grants.list();
  const [first, second, single] = jobs.map(({ id }) => [
    ...new Set(items.filter(({ job }) => job === id).map(({ port }) => port)),
  ]);
  expect([first, second, single]).toEqual([[expect.any(Number)], [expect.any(Number)], [undefined]]);
  expect(first).not.toEqual(second);
});

it('says that a request is a repeat', async () => {
  const { app, ada } = await openLab();
  const send = () =>
    app.request('/api/v1/leases', {
      method: 'POST',
      headers: {
        authorization: `Bearer ${ada.token}`,
        'content-type': 'application/json',
        'idempotency-key': 'k',
      },
      body: JSON.stringify({ start: at(1), end: at(2), reservations: [{}] }),
    });
  const first = await send();
  expect(first.status, await first.text()).toBe(201);
  expect(first.headers.get('idempotent-replayed')).toBeNull();
  expect((await send()).headers.get('idempotent-replayed')).toBe('true');
});

it('tries someone else’s job on a host that fails every launch of the one who holds least', async () => {
  const { ada, person, admin, grants } = await openLab();
  const bo = await person('bo', { speech: 'member' });
  await ada.jobs.create({ where: 'name=h1' });
  const blocker = await admin.jobs.create({ where: 'name=h2' });
  for (const each of [bo, bo, bo, bo, bo, ada]) await each.jobs.create({});
  await admin.jobs.delete(blocker.id);
  for (let round = 0; round < 20; round++)
    for (const { id, want } of (await grants.list({ provider: 'h2' })).items)
      await grants.report(id, want === 'present' ? { state: 'failed', message: 'no' } : { state: 'absent' });
  const { items } = await admin.jobs.list({ status: ['failed'] });
  expect(items.map(({ user }) => user)).toEqual(['bo', 'bo', 'ada']);
  expect((await admin.providers.get('h2')).status).toBe('quarantined');
});
