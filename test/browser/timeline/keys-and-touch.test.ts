import { expect, test } from 'vitest';
import { at } from '../../support/app.ts';
import { expectAccessible, expectText, PHONE } from '../harness.ts';
import { leaseOn, openLab, TOMORROW } from './board.ts';

test('the keyboard books, selects, moves, extends and cancels', async () => {
  const { ada, open } = await openLab();
  const { page, rows, row, press, plan, dialog } = await open();
  await row('h4').waitFor();
  await rows.focus();
  await press('ArrowDown', 'ArrowRight', 'ArrowRight');
  await page.getByText('Free: h2, Tue 2 Mar, 02:00').waitFor({ state: 'attached' });
  await press('b', 'ArrowDown', 'Shift+ArrowRight');
  await expectText(plan, /Book h2 and h3 Tue 2 Mar, 02:00 – 04:00.*Fits\./s);
  await press('Enter');
  await dialog.waitFor();
  await page.keyboard.type('sweep\n');
  await plan.waitFor({ state: 'detached' });
  const { id } = (await ada.leases.list()).items[0]!;

  await press('Enter');
  await expectText(page.getByRole('region', { name: 'Details' }), /sweep.*all of h3/s);
  await press('m', 'ArrowRight', 'Escape');
  await plan.waitFor({ state: 'detached' });
  expect(await ada.leases.get(id)).toMatchObject({ start: at(26), end: at(28) });
  await press('m', 'ArrowRight', 'Shift+ArrowRight', 'Shift+ArrowRight');
  await expectText(plan, 'Fits.');
  await press('Enter');
  await expect.poll(() => ada.leases.get(id)).toMatchObject({ start: at(27), end: at(31) });

  await plan.waitFor({ state: 'detached' });
  await row('h2').getByRole('button').click();
  await press('ArrowUp');
  const outlineOf = (cursor: Element) => getComputedStyle(cursor).borderTopStyle;
  expect(await row('h1').locator('.timeline-cursor').evaluate(outlineOf)).toBe('solid');
});

test('on a phone a swipe scrolls or pans, a long press drags, and buttons do the same', async () => {
  const { ada, hosts, open } = await openLab();
  await hosts(40);
  const { id } = await ada.leases.create(leaseOn(['h1'], 27, 36, 'sweep'));
  const { page, rows, row, pointAt, plan, dialog } = await open(TOMORROW, PHONE);
  const screen = await page.context().newCDPSession(page);
  const touch = (type: 'touchStart' | 'touchMove' | 'touchEnd', ...touchPoints: { x: number; y: number }[]) =>
    screen.send('Input.dispatchTouchEvent', { type, touchPoints });
  /** Sent without waiting for each, so that a slow machine does not make a swipe into a long press. */
  const swipe = ({ x, y }: { x: number; y: number }, across: number, down: number) =>
    Promise.all([
      touch('touchStart', { x, y }),
      ...[0.3, 0.6, 1].map((part) => touch('touchMove', { x: x + across * part, y: y + down * part })),
      touch('touchEnd'),
    ]);

  await touch('touchStart', await pointAt('h2', 30));
  await plan.waitFor();
  await touch('touchMove', await pointAt('h3', 34));
  await touch('touchMove', await pointAt('h4', 39));
  await expectText(plan, /Book h2, h3 and h4 Tue 2 Mar, 06:00 – 15:00.*Fits\./s);
  await touch('touchEnd');
  await dialog.getByRole('button', { name: 'Book', exact: true }).tap();
  await row('h4').getByRole('button').waitFor();

  await row('h1').getByRole('button').tap();
  await page.getByRole('button', { name: 'Move or resize' }).tap();
  await plan.getByRole('button', { name: 'Later' }).tap();
  await plan.getByRole('button', { name: 'Longer' }).tap();
  await expectText(plan, 'Fits.');
  await expectAccessible(page);
  await plan.getByRole('button', { name: 'Save' }).tap();
  await plan.waitFor({ state: 'detached' });
  expect(await ada.leases.get(id)).toMatchObject({ start: at(30), end: at(42) });

  await swipe(await pointAt('h1', 38), -80, 0);
  await page.waitForURL(/from=2027-03-02T0[67]/);
  await swipe(await pointAt('h6', 40), 0, -150);
  await expect.poll(() => rows.evaluate(({ scrollTop }) => scrollTop)).toBeGreaterThan(50);
  expect(await plan.count()).toBe(0);
  expect((await ada.leases.get(id)).start).toBe(at(30));
});
