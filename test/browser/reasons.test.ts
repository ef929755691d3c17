import { expect, test } from 'vitest';
import { at, oneHost } from '../support/app.ts';
import { expectAccessible, expectText, openSite } from './harness.ts';

test('a late offer names the cap, and a slot that is taken during review offers another', async () => {
  const { admin, hosts, person, program, visit } = await openSite();
  await hosts(2);
  const [ada, speech] = [await person('ada', { vision: 'member' }), await program('speech')];
  await admin.projects.update('vision', { limits: [{ concurrent: { hosts: 1 } }] });
  await ada.leases.create(oneHost(0, 240));
  const page = await visit(ada, '/find?what=hosts');
  await expectText(page.locator('.notice'), /Why not sooner\s+You may hold 1 host at once/);
  await page
    .getByRole('button', { name: /^Choose/ })
    .first()
    .click();
  await speech.leases.create({ start: at(240), end: at(250), reservations: [{ count: 2 }] });
  await page.getByRole('button', { name: 'Start Thu 11 Mar, 10:00 instead' }).waitFor();
});

test('each left-out date has its own cause, a mistake is at its field, and assignees are not kept unasked', async () => {
  const { admin, hosts, person, program, visit } = await openSite();
  await hosts(1);
  const [ada, speech] = [await person('ada', { vision: 'member' }), await program('speech')];
  await person('bo', { vision: 'member' });
  await admin.projects.update('vision', { limits: [{ maxAhead: '20d' }] });
  const { id } = await ada.leases.create({ ...oneHost(2, 4), reservations: [{ assignTo: ['bo'] }] });
  await speech.leases.create(oneHost(170, 172));
  const page = await visit(ada, `/leases/${id}`);
  const dialog = page.getByRole('dialog');
  await page.getByRole('button', { name: 'Hand out' }).click();
  await dialog.getByLabel('h1').fill('bob');
  await page.keyboard.press('Enter');
  await expectText(dialog.locator('.field-error'), 'Nobody called “bob”');
  await expectAccessible(page);
  await page.keyboard.press('Escape');

  await page.getByRole('button', { name: 'Repeat' }).click();
  await expectText(dialog, /not part of the series.*Hand it out to bo again/s);
  await dialog.getByLabel('How many times').fill('14');
  await dialog.getByRole('button', { name: 'Book the series' }).click();
  await dialog.getByRole('button', { name: 'Show all 13' }).click();
  await expectText(dialog, /Mon 8 Mar.*have no room then\.\s+Mon 22 Mar.*up to 20 days ahead.*Mon 7 Jun/s);
  await dialog.getByRole('button', { name: 'Book the other 1' }).click();
  await expectText(page.getByRole('main'), '13 times were left out');
  const series = await ada.series.get((await ada.series.list()).items[0]!.id);
  expect([series.keepLocalEnd, series.leases[0]!.reservations[0]!.assignTo]).toEqual([true, undefined]);
  await ada.series.delete(series.id);
  await expectText(page.getByRole('main'), '0 leases, 1 cancelled');
});

test('the focus stays in the page when its button goes, and a demotion takes the buttons away', async () => {
  const { admin, hosts, person, visit } = await openSite();
  await hosts(1);
  const ada = await person('ada', { vision: 'member' });
  const { id } = await ada.leases.create(oneHost(2, 4));
  const page = await visit(ada, `/leases/${id}`);
  await page.getByRole('button', { name: 'Cancel lease' }).click();
  await page.getByRole('dialog').getByRole('button', { name: 'Cancel lease' }).click();
  await expectText(page.getByRole('main'), 'Cancelled before it started');
  expect(await page.evaluate('document.activeElement.tagName')).toBe('MAIN');
  await admin.users.update('ada', { projects: { vision: 'reader' } });
  await page.getByRole('button', { name: 'Book again' }).waitFor({ state: 'detached' });
});

test('the site’s forms take a month and NUMA cells, and mark their own mistakes', async () => {
  const { admin, hosts, person, visit } = await openSite();
  await hosts(1);
  const ada = await person('ada', { vision: 'member' });
  await ada.leases.create(oneHost(960, 970));
  const page = await visit(admin, '/site/projects/vision');
  const dialog = page.getByRole('dialog');
  const mistake = dialog.locator('.field-error');
  await page.getByRole('button', { name: 'Add a limit' }).click();
  await dialog.getByRole('button', { name: 'Add a budget' }).click();
  await dialog.getByLabel('Hours of hosts').fill('10');
  await dialog.getByLabel('In any period of').fill('9 years');
  await page.keyboard.press('Enter');
  await expectText(mistake, /^Give a length of time above zero/);
  await dialog.getByLabel('In any period of').fill('1 month');
  await page.keyboard.press('Enter');
  await expectText(
    page.getByRole('main'),
    /From Sat 10 Apr to Mon 10 May, 10 host-hours are booked, which leaves 0/,
  );

  await page.goto(page.url().replace('projects/vision', 'inventory/h1'));
  await page.getByRole('button', { name: 'Edit' }).click();
  await dialog.getByRole('button', { name: 'Add a cell' }).click();
  await dialog.getByLabel('Memory of row 1').fill('16 GiB');
  await dialog.getByLabel('CPUs of cell 1').fill('0-15');
  await page.keyboard.press('Enter');
  await expectText(mistake, 'CPUs: the cells hold more than the host has.');
  await expectAccessible(page);
  await dialog.getByLabel('CPUs of cell 1').fill('0-3');
  await page.keyboard.press('Enter');
  await expect
    .poll(async () => (await admin.providers.get('h1')).numa)
    .toEqual([{ cpus: [0, 1, 2, 3], memory: 2 ** 34 }]);
});
