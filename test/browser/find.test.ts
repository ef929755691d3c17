import type { Page } from 'playwright-core';
import { expect, test } from 'vitest';
import { at } from '../support/app.ts';
import { expectAccessible, expectText, openSite, PHONE } from './harness.ts';

/** Two hosts with eight A100s each, one with four T4s, and a member who has a budget. */
async function openLab() {
  const site = await openSite();
  const host = (name: string, model: string, gpu: number) => ({
    name,
    labels: { model, rack: name.at(-1)! },
    resources: { cpu: 64, memory: '512Gi', gpu },
  });
  await site.admin.providers.putMany([host('a1', 'A100', 8), host('a2', 'A100', 8), host('t1', 'T4', 4)]);
  const ada = await site.person('ada', { vision: 'member' });
  await site.admin.projects.put('vision', {
    limits: [{ where: 'model=A100', budget: { per: '30d', hours: { gpu: 1000 } } }],
  });
  const take = (gpu: number, where: string, from: number, to: number) =>
    site.admin.leases.create({
      start: at(from),
      end: at(to),
      reservations: [{ resources: { gpu }, where, pinned: true }],
    });
  const booked = async () => (await ada.leases.list()).items;
  return { ...site, ada, take, booked };
}

const press = (page: Page, name: string | RegExp) =>
  page.getByRole('button', { name, exact: true }).first().click();

test('eight A100s for three days are found and booked in three steps, once although a reply is lost', async () => {
  const { ada, take, booked, visit } = await openLab();
  await take(2, 'name=a1', 0, 24);
  await take(2, 'name=a2', 0, 48);
  const page = await visit(ada);
  await page.getByLabel('How many GPUs').fill('8');
  await page.getByRole('checkbox', { name: 'A100' }).check();
  await page.getByLabel('For how long').fill('3');
  const offers = page.getByRole('region', { name: 'Earliest offers for 3 days' });
  await expectText(
    offers,
    /Now\s+Sooner, on more hosts\s+8 GPUs on up to 2 hosts.*Tue 2 Mar, 00:00.*8 GPUs on 1 host/s,
  );
  expect(page.url()).toMatch(/#\/find\?count=8&for=3d&where=model%3DA100$/);
  await expectAccessible(page);

  await press(page, 'Choose the offer that starts Tue 2 Mar, 00:00');
  await expectText(
    page.getByRole('dialog'),
    /8 GPUs, 64 CPUs, 512 GiB memory.*a1 \(A100\).*takes 576 GPU-hours.*leaves 424/s,
  );
  await expectAccessible(page);
  await page.route('**/api/v1/leases', (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await page.getByLabel('Name (optional)').fill('<img src=x> pretrain');
  await page.keyboard.press('Enter');
  await page.getByText('Booked <img src=x> pretrain.').waitFor();
  const leases = await booked();
  expect(leases).toMatchObject([
    {
      name: '<img src=x> pretrain',
      start: at(24),
      end: at(96),
      reservations: [{ count: 1, resources: { gpu: 8 } }],
    },
  ]);
  expect(page.url()).toContain(`#/leases/${leases[0]!.id}`);
});

test('a refusal gives its cause and a way out, also when somebody else is quicker', async () => {
  const { ada, take, booked, visit } = await openLab();
  await take(8, 'name=a1', 0, 48);
  const page = await visit(ada, `/find?count=16&where=model=A100&start=${at(9)}&tz=Europe/Paris`, {
    ...PHONE,
    colorScheme: 'dark',
  });
  expect(await page.getByLabel('Start', { exact: true }).inputValue()).toBe('2027-03-01T10:00');
  await expectText(
    page.getByRole('alert'),
    /room for 8 of the 16.*a1 is already booked.*Start Wed 3 Mar, 01:00 instead/s,
  );
  await expectAccessible(page);
  await press(page, 'Take 8 instead');
  await press(page, 'Choose the offer that starts Mon 1 Mar, 10:00');
  const dialog = page.getByRole('dialog');
  await expectText(dialog, 'a2');

  await page.route('**/api/v1/leases', (route) => take(8, 'name=a2', 0, 12).then(() => route.continue()), {
    times: 1,
  });
  await press(page, 'Book');
  await expectText(dialog.getByRole('alert'), 'a1 and a2 are already booked');
  await dialog.getByRole('button', { name: 'Start Mon 1 Mar, 13:00 instead' }).click();
  await take(8, 'name=a2', 12, 14);
  await expectText(dialog.getByRole('alert'), 'already booked');
  await page.keyboard.press('Escape');
  await press(page, 'Choose the offer that starts Mon 1 Mar, 15:00');
  await press(page, 'Book');
  await expect.poll(booked).toMatchObject([{ start: at(14), end: at(38) }]);
});

test('a limit leads to what it allows, offers follow the calendar, and a reader only looks', async () => {
  const { admin, person, take, visit } = await openLab();
  const bo = await person('bo', { vision: 'reader' });
  await admin.projects.put('vision', { limits: [{ maxDuration: '2d', concurrent: { gpu: 8 } }] });
  const page = await visit(bo, '/find?what=hosts&count=3&for=5d&where=model=A100');
  await expectText(page.getByRole('alert'), 'What matches comes to 2 hosts in all');
  await press(page, 'Take 2 hosts instead');
  await expectText(page.getByRole('alert'), 'A lease may last 2 days at most');
  await press(page, 'Shorten to 2 days');
  await expectText(page.getByRole('alert'), 'You may hold 8 GPUs at once. This needs 16 GPUs');
  await press(page, 'Take 1 instead');
  const offers = page.getByRole('region', { name: 'Earliest offers for 2 days' });
  await expectText(offers, /Now\s+1 whole host/);
  expect(await offers.getByRole('button').count()).toBe(0);

  const count = page.getByLabel('How many whole hosts');
  await count.fill('');
  await expectText(page.getByRole('form'), 'Enter a whole number');
  await count.fill('1');
  await take(8, 'name=a1', 0, 6);
  await take(8, 'name=a2', 0, 7);
  await expectText(offers, 'Mon 1 Mar, 06:00');
  expect(await count.evaluate((input) => input === document.activeElement)).toBe(true);
});

test('a search takes two models or hosts without GPUs, and its timeline shows the day that was asked for', async () => {
  const { admin, ada, visit } = await openLab();
  await admin.providers.putMany([
    { name: 'v1', labels: { model: 'V100' }, resources: { gpu: 2 } },
    { name: 'c1', resources: { cpu: 8 } },
  ]);
  const page = await visit(ada, `/find?start=${at(243)}`);
  await page.getByRole('checkbox', { name: 'T4' }).check();
  await page.getByRole('checkbox', { name: 'V100' }).check();
  await expectText(page.locator('.offers-source'), 'From 2 hosts with 6 GPUs');
  await page.getByRole('radio', { name: 'Hosts' }).check();
  await page.getByLabel('Only hosts without GPUs').check();
  await expectText(page.locator('.offers-source'), 'From 1 host');
  await page.getByRole('link', { name: 'See the timeline' }).click();
  expect(await page.getByLabel('First day').inputValue()).toBe('2027-03-11');
});
