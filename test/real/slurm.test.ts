import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { sbatchCommand } from '../../src/web/leases/connect-commands.ts';
import { providersIn } from '../importers/support.ts';
import { openTestDriver } from '../support/driver.ts';
import { HOUR, LOGINS, nameOf, on, useSlurm } from './slurm-site.ts';

const openSite = useSlurm();

test('the holder’s job runs in the reservation, an outsider’s makes way and waits, and the end clears it', async () => {
  const { ada, admin, submit, stateOf, statusOf, eventually, driver, reservations } = await openSite();
  const [early, stubborn] = [await submit('bob'), await submit('bob', '--no-requeue')];
  await eventually(() => stateOf(stubborn)).toBe('RUNNING');
  const lease = await ada.leases.create({ start: 'now', duration: '1h', ...on('real') });
  await driver.round();
  expect(await statusOf(lease)).toBe('starting');
  await eventually(() => statusOf(lease)).toBe('active');
  expect([await stateOf(early), await stateOf(stubborn)]).toEqual(['PENDING', 'CANCELLED']);

  const [outsider, own] = [await submit('bob'), await submit('ada', `--reservation=${nameOf(lease)}`)];
  await eventually(async () => (await admin.grants('lab').list()).items).toMatchObject([{ busy: true }]);
  expect([await stateOf(own), await stateOf(outsider)]).toEqual(['RUNNING', 'PENDING']);
  await expect(submit('bob', `--reservation=${nameOf(lease)}`)).rejects.toThrow(/denied/i);

  await ada.leases.delete(lease.id);
  await eventually(() => statusOf(lease)).toBe('ended');
  expect([await stateOf(own), await reservations()]).toEqual(['CANCELLED', []]);
  await eventually(() => stateOf(outsider)).toBe('RUNNING');
});

test('a reservation that is deleted or changed by hand comes back, and one made by hand is left', async () => {
  const { ada, after, began, driver, scontrol, reservations } = await openSite();
  const lease = await ada.leases.create({ start: after(HOUR), end: after(2 * HOUR), ...on('fake1') });
  await scontrol(
    'create',
    'ReservationName=leasehold-mine',
    'Nodes=fake3',
    'Users=root',
    'StartTime=now',
    'Duration=5',
  );
  await driver.round();
  const made = await reservations();
  expect(made[1]).toMatchObject({
    name: nameOf(lease),
    nodes: ['fake1'],
    users: LOGINS.ada,
    start: began + HOUR,
    end: began + 2 * HOUR,
  });
  for (const [verb, ...changes] of [
    ['delete'],
    ['update', 'Nodes=fake2', 'Users=root', 'Duration=5'],
    ['update', 'Flags=DAILY', 'Accounts=others'],
    ['update', 'Users=', 'Groups=root'],
    ['update', 'StartTime=now', 'Duration=5'],
  ]) {
    await scontrol(verb, `ReservationName=${nameOf(lease)}`, ...changes);
    await driver.restart();
    await driver.round();
    expect(await reservations(), changes.join(' ')).toEqual(made);
  }
});

test('two leases swap nodes and keep their waiting jobs, and an extension and a cancellation are followed', async () => {
  const { ada, bob, admin, after, began, driver, reservations, submit, stateOf } = await openSite();
  const window = { start: after(HOUR), end: after(2 * HOUR) };
  const first = await ada.leases.create({ ...window, ...on('real') });
  const second = await bob.leases.create({ ...window, ...on('fake1') });
  const move = ({ id, reservations }, node) =>
    admin.leases.update(id, { reservations: [{ id: reservations[0].id, where: `name=${node}` }] });
  await driver.round();
  const job = await submit('ada', `--reservation=${nameOf(first)}`);
  await move(first, 'fake2');
  await move(second, 'real');
  await move(first, 'fake1');
  await ada.leases.update(first.id, { end: after(3 * HOUR) });
  await driver.round();
  // Slurm lists reservations in the order in which they were made, and a swap makes one of them again.
  expect((await reservations()).sort((a, b) => b.end - a.end)).toMatchObject([
    { name: nameOf(first), nodes: ['fake1'], start: began + HOUR, end: began + 3 * HOUR },
    { name: nameOf(second, 'bob'), nodes: ['real'], start: began + HOUR, end: began + 2 * HOUR },
  ]);
  expect(await stateOf(job)).toBe('PENDING');
  await ada.leases.delete(first.id);
  await driver.round();
  expect(await reservations()).toMatchObject([{ nodes: ['real'] }]);
  expect((await admin.grants('lab').list()).items).toMatchObject([{ lease: second.id, state: null }]);
});

test('slices share a node that is closed to outsiders, and each assignee has a reservation', async () => {
  const { ada, submit, stateOf, statusOf, eventually } = await openSite();
  const slices = { count: 2, resources: { cpu: 1 }, assignTo: ['ada', 'bob'] };
  const lease = await ada.leases.create({ start: 'now', duration: '1h', ...on('real', slices) });
  await eventually(() => statusOf(lease)).toBe('active');
  const outsider = await submit('bob');
  const jobs = await Promise.all(
    ['ada', 'bob'].map((user) => submit(user, `--reservation=${nameOf(lease, user)}`)),
  );
  await eventually(() => Promise.all([...jobs, outsider].map(stateOf))).toEqual([
    'RUNNING',
    'RUNNING',
    'PENDING',
  ]);
});

test('an open-ended lease of a project is reserved for its account, and waits for an outsider if told to', async () => {
  const site = await openSite({ holder: 'account', outsiders: 'wait' });
  const job = await site.submit('bob');
  await site.eventually(() => site.stateOf(job)).toBe('RUNNING');
  const lease = await (await site.program('Physics')).leases.create({
    start: 'now',
    end: null,
    renewWithin: '10m',
    ...on('real'),
  });
  await site.driver.round();
  await site.driver.round();
  const [{ name, accounts, users, end }] = await site.reservations();
  expect([name, accounts, users]).toEqual([`leasehold-${lease.id}-physics`, 'physics', '']);
  expect(end).toBeGreaterThan(site.began + 363 * 24 * HOUR);
  expect([await site.statusOf(lease), await site.stateOf(job)]).toEqual(['starting', 'RUNNING']);
  await site.slurm.run('scancel', job);
  await site.eventually(() => site.statusOf(lease)).toBe('active');
});

test('without the server a reservation outlasts its end, into the next one’s time, and a dry run changes nothing', async () => {
  const site = await openSite();
  const { ada, bob, after, began, driver, reservations } = site;
  const lease = await ada.leases.create({ start: 'now', end: after(100), ...on('fake1') });
  await bob.leases.create({ start: after(100), end: after(HOUR), ...on('fake1') });
  const dry = await openTestDriver(site, site.backend, { isDryRun: true });
  await dry.round();
  expect(dry.lines).toContainEqual(expect.stringContaining(`would create ${nameOf(lease)} StartTime=now`));
  expect(await reservations()).toEqual([]);
  const endOf = async () => (await reservations()).find(({ name }) => name === nameOf(lease)).end;
  await driver.round();
  driver.link.isCut = true;
  await driver.restart();
  await driver.round();
  expect(await endOf()).toBeGreaterThan(began + 300);
  driver.link.isCut = false;
  await driver.round();
  expect(await endOf()).toBe(began + 100);
});

test('what cannot be reserved fails with the reason, and so does a Leasehold job', async () => {
  const { ada, admin, person, program, after, driver, scontrol } = await openSite();
  const window = { start: after(HOUR), end: after(2 * HOUR) };
  await scontrol(
    'create',
    'ReservationName=repair',
    'Nodes=fake3',
    'Users=root',
    'StartTime=now',
    'Duration=90',
  );
  await (await person('no-such-account')).leases.create({ ...window, ...on('fake1') });
  await (await program('robots')).leases.create({ ...window, ...on('fake2') });
  await ada.leases.create({ ...window, ...on('fake3') });
  const job = await ada.jobs.create({ where: 'name=real' });
  await driver.round();
  const failed = (await admin.grants('lab').list()).items.filter(({ lease }) => lease);
  expect(failed.map(({ state, message }) => `${state}: ${message}`)).toEqual([
    expect.stringMatching(/^failed: Slurm refuses .* Invalid user id/),
    expect.stringMatching(/^failed: .* this lease has no user/),
    expect.stringMatching(/^failed: A reservation that was made in Slurm has fake3/),
  ]);
  expect(await ada.jobs.get(job.id)).toMatchObject({
    status: 'failed',
    reason: expect.stringContaining('sbatch'),
  });
});

test('a reservation that comes out smaller than asked confirms nothing', async () => {
  const site = await openSite({ alter: (argument) => argument.replace('Nodes=fake1,fake2', 'Nodes=fake1') });
  const pair = { count: 2, where: 'name in (fake1,fake2)' };
  await site.ada.leases.create({ start: 'now', duration: '1h', reservations: [pair] });
  await site.driver.round();
  const failed = { state: 'failed', message: expect.stringContaining('does not show Nodes=fake1,fake2') };
  expect((await site.admin.grants('lab').list()).items).toMatchObject([failed, failed]);
});

test('a running lease that trades a node keeps its reservation, and loses its jobs there', async () => {
  const { ada, admin, submit, stateOf, statusOf, eventually, reservations, scontrol } = await openSite();
  const lease = await ada.leases.create({ start: 'now', duration: '1h', ...on('real') });
  await eventually(() => statusOf(lease)).toBe('active');
  // Slurm refuses this in the second that the reservation began.
  await eventually(() => scontrol('update', `ReservationName=${nameOf(lease)}`, 'EndTime=now')).toMatch(
    /updated/,
  );
  await eventually(reservations).toMatchObject([{ isActive: true, end: Date.parse(lease.end) / 1000 }]);
  const job = await submit('ada', `--reservation=${nameOf(lease)}`);
  await eventually(() => stateOf(job)).toBe('RUNNING');
  await ada.leases.update(lease.id, {
    reservations: [{ id: lease.reservations[0].id, where: 'name in (real,fake2)' }],
  });
  await ada.leases.replace(lease.id, { provider: 'real' });
  await eventually(async () => (await admin.grants('lab').list()).items).toMatchObject([
    { provider: 'fake2', state: 'present' },
  ]);
  expect([await stateOf(job), await reservations()]).toMatchObject(['CANCELLED', [{ nodes: ['fake2'] }]]);
});

test('the page’s sbatch command starts a job although the next lease follows at once', async () => {
  const { ada, bob, after, slurm, stateOf, statusOf, eventually } = await openSite();
  const lease = await ada.leases.create({ start: 'now', end: after(HOUR), ...on('real') });
  await bob.leases.create({ start: after(HOUR), duration: '1h', ...on('real') });
  await eventually(() => statusOf(lease)).toBe('active');
  const asAda = `--parsable --uid=${LOGINS.ada} --gid=${LOGINS.ada} -D / -o /dev/null --wrap='exec sleep 100'`;
  const paste = (shown, flags = '') =>
    slurm.run(
      'sh',
      '-c',
      `export TZ=JST-9; ${sbatchCommand(shown, LOGINS.ada).replace('job.sh', `${asAda} ${flags}`)}`,
    );
  const jobs = [await paste(lease), await paste(lease, '--time=1-0'), await paste({ ...lease, end: null })];
  await eventually(() => Promise.all(jobs.map(stateOf))).toEqual(['RUNNING', 'RUNNING', 'PENDING']);
});

test('an outsider’s heterogeneous job makes way, and a refusal to requeue it is logged once', async () => {
  let isGarbled = true;
  const alter = (argument) => (isGarbled && /^\d+$/.test(argument) ? '999999' : argument);
  const { ada, slurm, statusOf, eventually, driver, warnings } = await openSite({ alter });
  const component = [`--uid=${LOGINS.bob}`, `--gid=${LOGINS.bob}`, '-D/', '-o/dev/null', '-t10'];
  await slurm.run('sbatch', ...component, '-wspec', '--wrap=exec sleep 100', ':', ...component, '-wreal');
  const states = () => slurm.run('squeue', '--noheader', '--format=%T');
  await eventually(states).toMatch(/^(?:(?:RUNNING|CONFIGURING)\n?){2}$/);
  const lease = await ada.leases.create({ start: 'now', duration: '1h', ...on('real') });
  await driver.round();
  await driver.round();
  isGarbled = false;
  expect(warnings).toEqual([expect.stringMatching(/^Slurm refuses to requeue job \d+ .*Invalid job id/)]);
  await eventually(() => statusOf(lease)).toBe('active');
  expect(await states()).toBe('PENDING\nPENDING');
});

test('a lease in a later week of a weekly maintenance fails, and one between two weeks does not', async () => {
  const { ada, admin, after, driver, scontrol } = await openSite();
  const weekly = ['Nodes=fake1', 'Users=root', 'StartTime=now+1hour', 'Duration=240', 'Flags=MAINT,WEEKLY'];
  await scontrol('create', 'ReservationName=patching', ...weekly);
  for (const days of [13, 14])
    await ada.leases.create({ start: after((24 * days + 2) * HOUR), duration: '2h', ...on('fake1') });
  await driver.round();
  expect((await admin.grants('lab').list()).items).toMatchObject([
    { state: null },
    { state: 'failed', message: expect.stringContaining('made in Slurm') },
  ]);
});

test('a running lease keeps its jobs when Slurm refuses its extension', async () => {
  const site = await openSite();
  const { ada, after, submit, stateOf, eventually } = site;
  const lease = await ada.leases.create({ start: 'now', end: after(HOUR), ...on('real') });
  await eventually(() => site.statusOf(lease)).toBe('active');
  const job = await submit('ada', `--reservation=${nameOf(lease)}`, '--time=10');
  await eventually(() => stateOf(job)).toBe('RUNNING');
  const later = ['Nodes=real', 'Users=root', 'StartTime=now+2hours', 'Duration=60'];
  await site.scontrol('create', 'ReservationName=course', ...later);
  await ada.leases.update(lease.id, { end: after(4 * HOUR) });
  await site.driver.round();
  await site.driver.round();
  expect(site.warnings).toEqual([expect.stringMatching(/^Slurm refuses to update .*EndTime=/)]);
  expect([await stateOf(job), await ada.leases.get(lease.id)]).toMatchObject([
    'RUNNING',
    { degraded: false },
  ]);
});

test('a node that is silent for a moment keeps its lease and its job, although another node is free', async () => {
  const { ada, admin, scontrol, submit, stateOf, statusOf, eventually, driver, reservations } =
    await openSite();
  const lease = await ada.leases.create({ start: 'now', duration: '1h', ...on('real') });
  await eventually(() => statusOf(lease)).toBe('active');
  await ada.leases.update(lease.id, {
    reservations: [{ id: lease.reservations[0].id, where: 'name in (real,fake2)' }],
  });
  const job = await submit('ada', `--reservation=${nameOf(lease)}`);
  await eventually(() => stateOf(job)).toBe('RUNNING');
  await eventually(async () => {
    await scontrol('update', 'NodeName=real', 'State=NoResp');
    return admin.providers.get('real');
  }).toMatchObject({ status: 'down', grace: expect.anything() });
  await driver.round();
  // A reconfiguration makes the controller call the node at once, instead of at its next ping.
  await scontrol('reconfigure');
  await eventually(() => admin.providers.get('real')).toMatchObject({ status: 'up', grace: null });
  expect([await stateOf(job), await reservations()]).toMatchObject(['RUNNING', [{ nodes: ['real'] }]]);
});

test('what Slurm keeps for the system is offered neither by the driver nor by an import of slurm.conf', async () => {
  const { admin, slurm } = await openSite();
  const imported = providersIn(readFileSync(slurm.env.SLURM_CONF)).find(({ name }) => name === 'spec');
  const usable = { resources: { cpu: 12, memory: 3 * 2 ** 30 } };
  expect([await admin.providers.get('spec'), imported]).toMatchObject([usable, usable]);
});

test('a lease leaves a node that Slurm drains, and a controller that is away fails nothing', async () => {
  const { ada, admin, after, driver, slurm, scontrol, eventually, reservations } = await openSite();
  const statuses = async () => (await admin.providers.list()).items.map(({ status }) => status);
  const lease = await ada.leases.create({
    start: after(HOUR),
    duration: '1h',
    reservations: [{ where: 'name in (fake1,fake2)' }],
  });
  await eventually(reservations).toMatchObject([{ nodes: ['fake1'] }]);
  await scontrol('update', 'NodeName=fake1', 'State=DRAIN', 'Reason=fan');
  await eventually(reservations).toMatchObject([{ nodes: ['fake2'] }]);
  await slurm.stopController();
  await expect(driver.round()).rejects.toThrow(/Slurm cannot be asked/);
  await slurm.startController();
  await eventually(statuses).toEqual(['down', 'up', 'up', 'up', 'up']);
  expect(await ada.leases.get(lease.id)).toMatchObject({ degraded: false });
});
