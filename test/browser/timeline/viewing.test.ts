import { expect, test } from 'vitest';
import { at } from '../../support/app.ts';
import { expectAccessible, expectText } from '../harness.ts';
import { boardOn, leaseOn, openLab, TOMORROW } from './board.ts';

const HTML = '<img src=x onerror=alert(1)>';

test('each kind of block says what it is, names stay text, and others stay anonymous', async () => {
  const { admin, ada, speech, open } = await openLab();
  const { id } = await ada.leases.create(leaseOn(['h1'], 26, 40, HTML));
  await speech.leases.create(leaseOn(['h2'], 30, 36, 'secret'));
  await speech.jobs.create({ name: 'secret', where: 'name=h2' });
  await admin.maintenance.create({ where: 'name=h3', start: at(30), end: at(36) });
  await admin.providers.update('h4', { status: 'down' });
  const { page, row } = await open(TOMORROW, { colorScheme: 'dark' });
  await expectText(row('h2'), /Lent\s+Booked/);
  await expectText(row('h3'), 'Maintenance');
  await expectText(row('h4'), 'Down');
  await page.getByRole('img', { name: 'Hosts free in this period: At least 0 of 3' }).waitFor();
  await row('h1').getByRole('button').click();
  const details = page.getByRole('region', { name: 'Details' });
  await expectText(details, HTML);
  expect(await details.getByRole('link').getAttribute('href')).toBe(`#/leases/${id}`);
  expect(await page.locator('img').count()).toBe(0);
  expect(await page.content()).not.toMatch(/secret|speech/);
  await expectAccessible(page);
});

test('rows and chart follow every project live, and a reader can only look', async () => {
  const site = await openLab();
  const { page, row, drag, plan } = boardOn(
    await site.visit(await site.person('bo', { vision: 'reader' }), TOMORROW),
    24,
  );
  await page.getByRole('img', { name: /At least 4 of 4/ }).waitFor();
  await site.ada.leases.create(leaseOn(['h2'], 30, 36, 'sweep'));
  await site.admin.providers.put('h5', { resources: { cpu: 8 }, status: 'draining' });
  await expectText(row('h2'), 'sweep');
  await expectText(row('h5'), 'Draining');
  await page.getByRole('img', { name: /At least 3 of 4/ }).waitFor();
  expect(await row('h2').locator('.look-project').count()).toBe(1);
  await site.speech.leases.create(leaseOn(['h3'], 30, 36));
  await expectText(row('h3'), 'Booked');
  await page.getByRole('img', { name: /At least 2 of 4/ }).waitFor();
  await drag(['h1', 36], ['h1', 30]);
  await page.waitForURL(/from=2027-03-02T0[56]/);
  expect(await plan.count()).toBe(0);
});

test('the address holds the whole view, and only the rows in sight exist', async () => {
  const { admin, ada, open } = await openLab();
  const models = ['A100', 'Xeon, "Gold"'];
  await admin.providers.putMany(
    Array.from({ length: 600 }, (_, index) => ({
      name: `n${index}`,
      resources: { gpu: 2 },
      labels: { rack: `r${Math.floor(index / 100)}`, model: models[index % 2]! },
    })),
  );
  await ada.leases.create(leaseOn(['n501'], 30, 36, 'sweep'));
  const { page, rows, row } = await open();
  await page.getByLabel('Group by').selectOption('rack');
  await page.getByRole('button', { name: 'model', exact: true }).click();
  await page.getByRole('checkbox', { name: 'Xeon' }).check();
  await expectAccessible(page);
  await page.keyboard.press('Escape');
  await page.getByRole('button', { name: 'rack: r0 50' }).click();
  await row('n101').waitFor();
  await page.getByLabel('What to chart').selectOption('gpu');
  await page.getByLabel('Length shown').selectOption('3d');
  await rows.evaluate((element) => element.scrollTo(0, 205 * 40));
  await row('n501').getByRole('button').click();
  await page.waitForURL(/(?=.*row=205)(?=.*span=3d)/);
  expect(await page.locator('[data-provider]').count()).toBeLessThan(30);

  await page.reload();
  await expectText(page.getByRole('region', { name: 'Details' }), /sweep.*n501/s);
  await page.getByRole('img', { name: 'GPUs free in this period: At least 598 of 600' }).waitFor();
  await page.getByRole('button', { name: 'model: Xeon, "Gold"' }).waitFor();
  expect(await rows.evaluate(({ scrollTop }) => scrollTop)).toBe(205 * 40);
});

test('across a clock change the axis and a drag follow the chosen zone, and a senseless address says what to do', async () => {
  const { ada, url, open } = await openLab();
  const midnight = 27 * 24 - 1;
  const { page, row, drag, plan, dialog } = await open(
    '/timeline?from=2027-03-28&span=1d&tz=Europe/Paris',
    {},
    midnight,
  );
  await expectText(page.locator('.timeline-axis'), /Sun 28 Mar \(23 hours\)\s+00:00\s+03:00\s+06:00/);
  await drag(['h1', midnight + 1], ['h1', midnight + 5]);
  await expectText(plan, 'Sun 28 Mar, 01:00 – 06:00 (4 hours)');
  await page.mouse.up();
  await dialog.getByRole('button', { name: 'Book', exact: true }).click();
  await plan.waitFor({ state: 'detached' });
  expect((await ada.leases.list()).items).toMatchObject([
    { start: '2027-03-28T00:00:00Z', end: '2027-03-28T04:00:00Z' },
  ]);
  await page.getByRole('button', { name: 'Today' }).click();
  await page.locator('.timeline-now').waitFor();

  await page.goto(`${url}/#/timeline?from=soon&span=-1&row=x&where=rack%3Dnone&host=h9&block=1`);
  await page.getByRole('button', { name: 'Show all hosts' }).click();
  await row('h1').waitFor();
  await page.locator('.timeline-now').waitFor();
});
