import { expect, test } from 'vitest';
import { at, oneHost } from '../../support/app.ts';
import { expectAccessible, expectText, PHONE } from '../harness.ts';
import { answer, HTML_NAME, openLab, press } from './lab.ts';

test('a lease named with HTML is extended, to a chosen end and to the latest, and then released', async () => {
  const { ada, admin, speech, visit } = await openLab();
  await admin.projects.put('vision', { limits: [{ budget: { per: '30d', hours: { cpu: 100 } } }] });
  const { id } = await ada.leases.create({ ...oneHost(0, 2), name: HTML_NAME });
  await speech.leases.create(oneHost(9, 10));
  const page = await visit(ada, '/leases');
  const main = page.getByRole('main');
  await expectText(main, '84 CPU-hours left');
  await expectAccessible(page);
  await page.getByRole('link', { name: HTML_NAME }).click();
  await expectText(main, 'Nothing enforces this lease on h1');
  expect([await page.locator('h1').innerText(), await page.locator('img').count()]).toEqual([HTML_NAME, 0]);

  await press(page, 'Extend');
  await page.getByLabel('New end').fill('2027-03-01T12:00');
  await answer(page, 'Extend');
  await expectText(page.getByRole('alert'), 'End Mon 1 Mar, 09:00 instead');
  await expectAccessible(page);
  await answer(page, '+ 4 hours');
  await answer(page, 'Extend');
  await expectText(main, 'It could run 3 hours longer');
  await press(page, 'Extend to Mon 1 Mar, 09:00');
  await expectText(main, 'It cannot run longer');
  expect((await ada.leases.get(id)).end).toBe(at(9));

  await press(page, 'Release');
  await answer(page, 'Release now');
  await expectText(main, 'Its capacity has gone back');
  await page.getByRole('link', { name: 'All leases' }).click();
  await expectText(main, 'Nothing is booked');
  await page.getByRole('link', { name: 'Past' }).click();
  await expectText(main, 'Ended');
});

test('on a phone a hold is confirmed, moved past a clash, renamed and booked again', async () => {
  const { ada, speech, visit } = await openLab();
  const { id } = await ada.leases.create({ ...oneHost(1, 3), holdFor: '1h' });
  await speech.leases.create(oneHost(5, 8));
  const page = await visit(ada, `/leases/${id}`, { ...PHONE, colorScheme: 'dark' });
  await press(page, 'Confirm the hold');
  await expectText(page.getByRole('main'), 'It is booked, and will start by itself');
  await expectAccessible(page);

  await press(page, 'Change times');
  await page.getByLabel('Start', { exact: true }).fill('2027-03-01T06:00');
  await answer(page, 'Save');
  await answer(page, 'Start Mon 1 Mar, 08:00 instead');
  await press(page, 'Rename');
  await page.getByLabel('Name', { exact: true }).fill('evals');
  await page.keyboard.press('Enter');
  await expectText(page.locator('h1'), 'evals');
  await press(page, 'Book again');
  await answer(page, 'Book');
  await page.waitForURL(({ hash }) => !hash.includes(id));
  expect((await ada.leases.list()).items).toMatchObject([
    { name: 'evals', status: 'pending', start: at(8), end: at(10) },
    { name: 'evals', start: at(32), end: at(34) },
  ]);
});

test('a repeat shows its conflicts, books the rest, and is changed and cancelled as a series', async () => {
  const { ada, speech, visit } = await openLab();
  const { id } = await ada.leases.create({ ...oneHost(9, 11), name: 'class' });
  await speech.leases.create(oneHost(48, 72));
  const page = await visit(ada, `/leases/${id}`);
  const main = page.getByRole('main');
  await press(page, 'Repeat');
  await page.getByLabel('How often').selectOption('Every day');
  await answer(page, 'Book the series');
  await expectText(page.getByRole('alert'), /1 time does not fit\s+Wed 3 Mar, 09:00 – 11:00/);
  await expectAccessible(page);
  await answer(page, 'Book the other 3');
  await expectText(main, 'Every day · 3 leases');

  await press(page, 'Change times');
  await page.getByLabel('Start', { exact: true }).fill('14:00');
  await answer(page, 'Save');
  await expectText(main, 'Fri 5 Mar, 14:00 – 16:00');
  await expectAccessible(page);
  await press(page, 'Cancel series');
  await answer(page, 'Cancel series');
  await expectText(page.getByRole('table'), 'Cancelled');
  expect((await ada.leases.list({ status: 'pending' })).items).toMatchObject([{ id }]);
});

test('a copy that is handed out is listed for its user, with the way in, and with why it is degraded', async () => {
  const { ada, bo, admin, visit } = await openLab(2);
  for (const name of ['h1', 'h2'])
    await admin.providers.update(name, { driver: 'lab', labels: { runs: 'command' } });
  await admin.users.update('bo', { login: 'bob' });
  const { id } = await ada.leases.create({ ...oneHost(1, 2), name: 'class', reservations: [{ count: 2 }] });
  const page = await visit(ada, `/leases/${id}`);
  await press(page, 'Hand out');
  await answer(page, 'One each for vision');
  await expectAccessible(page);
  await answer(page, 'Save');
  await expectText(page.getByRole('table'), /\bbo\b/);
  const { assignTo, allocations } = (await ada.leases.get(id)).reservations[0]!;
  expect(assignTo).toEqual(['bo', 'ada']);

  const host = allocations[0]!.provider;
  const theirs = await visit(bo, '/leases');
  await theirs.getByRole('link', { name: 'class' }).click();
  await expectText(
    theirs.getByRole('region', { name: 'How to connect' }),
    new RegExp(`no SSH key.*ssh bob@${host}$`, 's'),
  );
  expect(await theirs.getByRole('button', { name: /Extend|Cancel|Hand out/ }).count()).toBe(0);
  await admin.providers.update(host, { status: 'down' });
  await expectText(theirs.getByRole('main'), `${host} is down.`);
  await expectAccessible(theirs);
});

test("a long list is paged, a series counts once in it, and another project's lease is not found", async () => {
  const { ada, bo, speech, visit } = await openLab(2);
  await Promise.all(Array.from({ length: 26 }, (_, hour) => bo.leases.create(oneHost(hour + 1, hour + 2))));
  await ada.series.create({ ...oneHost(1, 2), repeat: 'FREQ=DAILY;COUNT=5', timeZone: 'UTC' });
  const page = await visit(ada, '/leases');
  const rows = () => page.locator('tbody tr').count();
  await expect.poll(rows).toBe(1);
  await page.getByRole('radio', { name: 'All of vision' }).check();
  await press(page, 'Show more');
  await expect.poll(rows).toBe(27);

  const { id } = await speech.leases.create(oneHost(200, 201));
  await page.evaluate(`location.hash = '/leases/${id}'`);
  await expectText(page.getByRole('main'), 'There is no such lease');
});
