import { expect, test } from 'vitest';
import { at } from '../../support/app.ts';
import { expectAccessible, expectText } from '../harness.ts';
import { leaseOn, openLab } from './board.ts';

test('the past is drawn, a host is found by name, and only mine keeps what is handed to me', async () => {
  const { ada, speech, advance, open } = await openLab();
  await ada.leases.create(leaseOn(['h1'], 0, 4, 'sweep'));
  await speech.leases.create(leaseOn(['h2'], 1, 5));
  await advance(3600);
  await advance(7 * 3600);
  const { page, row } = await open(`/timeline?from=${at(0)}&span=1d`, {}, 0);
  const hosts = () => page.locator('.timeline-name bdi').allInnerTexts();
  await row('h1')
    .getByRole('button', { name: /^sweep, yours/ })
    .click();
  await expectText(page.getByRole('region', { name: 'Details' }), 'Ended');
  await expectText(row('h2'), 'Booked');
  await expectAccessible(page);

  await page.getByRole('button', { name: 'Only mine' }).click();
  await expect.poll(hosts).toEqual(['h1']);
  await speech.leases.create({
    ...leaseOn([], 10, 14, 'class'),
    reservations: [{ where: 'name=h3', assignTo: ['ada'] }],
  });
  await row('h3')
    .getByRole('button', { name: /^class, yours/ })
    .waitFor();
  await page.getByLabel('Find a host').fill('H3');
  await expect.poll(hosts).toEqual(['h3']);
});

test('a phone on its side shows five rows', async () => {
  const { open } = await openLab();
  const { page, rows } = await open(undefined, { viewport: { width: 844, height: 390 }, hasTouch: true });
  expect((await rows.boundingBox())!.height).toBeGreaterThanOrEqual(5 * 40);
  await expectAccessible(page);
});
