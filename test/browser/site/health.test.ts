import { readFile } from 'node:fs/promises';
import { expect, test } from 'vitest';
import { oneHost } from '../../support/app.ts';
import { expectAccessible, expectText, openSite } from '../harness.ts';

const HOUR = 3600;

test('capacity is read from the chart by keyboard, from a table, and as CSV', async () => {
  const { admin, hosts, person, advance, visit } = await openSite();
  await hosts(4);
  const ada = await person('ada', { vision: 'member' });
  await ada.leases.create(oneHost(0, 48));
  await ada.jobs.create({ count: 2 });
  await advance(24 * HOUR);
  const page = await visit(admin, '/site');
  await expectText(page.getByRole('main'), /Leased now\s+25%.*Lent now\s+50%.*Idle now\s+25%/s);
  const slider = page.getByRole('slider', { name: 'Hosts over time' });
  expect(await slider.getAttribute('aria-valuetext')).toContain('1 leased, 2 lent, 1 idle');
  await expectText(page.getByRole('figure'), /Lent 2\s+Idle 1\s+At present/);
  await slider.press('ArrowRight');
  await expectText(page.getByRole('figure'), /Lent 0\s+Idle 3\s+On average/);
  await expect.poll(() => slider.getAttribute('aria-valuetext')).toContain('1 leased, 0 lent, 3 idle');
  await expectText(page.getByRole('row', { name: 'vision' }), /24\s+0\s+24\s+48/);
  await expectAccessible(page);

  await page.getByLabel('Resource').selectOption('CPUs');
  await page.getByRole('radio', { name: 'Table' }).check();
  await expectText(page.getByRole('table', { name: 'Capacity over time' }), /8\s+16\s+8/);
  const download = page.waitForEvent('download');
  await page.getByRole('button', { name: 'Download CSV' }).click();
  expect(await readFile(await (await download).path(), 'utf8')).toContain('vision,ada,hosts,24,0,24,48\r\n');
});

test('a driver is added, shows its failure in its own words, is given hosts, and is revoked', async () => {
  const { admin, hosts, withToken, visit } = await openSite();
  const page = await visit(admin, '/site/drivers');
  await expectText(page.getByRole('main'), 'Leases are booked, but not enforced');
  await page.getByRole('button', { name: 'Add a driver' }).click();
  await page.keyboard.type('lab\n');
  await expectText(page.getByRole('dialog'), 'Start lab');
  const [, token] = /LEASEHOLD_TOKEN=(\S+); curl /.exec(await page.getByRole('dialog').innerText())!;
  await page.getByRole('button', { name: 'Done' }).click();
  await expectText(page.getByRole('row', { name: 'lab' }), 'Not heard from');

  const lab = withToken(token!);
  await lab.providers.put('m1', { resources: { cpu: 8 } });
  await expectText(page.getByRole('row', { name: 'lab' }), /Healthy.*1 up/s);
  await admin.leases.create(oneHost(0, 1));
  const [grant] = (await lab.grants('lab').list()).items;
  await lab.grants('lab').report(grant!.id, { state: 'failed', message: '<b>no disk</b>' });
  await expectText(page.getByRole('row', { name: 'm1' }), 'It failed: <b>no disk</b>');
  await expectText(page.getByRole('row', { name: 'lab' }), /Failing.*1 failed/s);
  await expectAccessible(page);

  await hosts(4, { resources: { gpu: 2 }, downItems: { gpu: ['1'] }, reclaimMargin: '1m' });
  await admin.providers.update('h2', { driver: 'other' });
  const before = await admin.providers.get('h1');
  await page.getByRole('button', { name: 'Give hosts to lab' }).click();
  await page.keyboard.type('h[1-3]\n');
  await expectText(page.getByRole('dialog'), /lab gets 2 hosts.*h1 and h3/s);
  await page.keyboard.press('Enter');
  await expectText(page.getByRole('row', { name: 'lab' }), '3 up');
  expect(await admin.providers.get('h1')).toEqual({ ...before, driver: 'lab', version: 2 });

  await page.getByRole('button', { name: 'Revoke the tokens of lab' }).click();
  await page.getByRole('dialog').getByRole('button', { name: 'Revoke' }).click();
  await page.getByText('Revoked 1 token of lab').waitFor();
  await expectText(page.getByRole('row', { name: 'lab' }), 'No token');
  await expect(lab.providers.list()).rejects.toMatchObject({ status: 401 });
});
