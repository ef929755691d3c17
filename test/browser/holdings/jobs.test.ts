import { expect, test } from 'vitest';
import { oneHost } from '../../support/app.ts';
import { expectAccessible, expectText, PHONE } from '../harness.ts';
import { answer, HTML_NAME, openLab, press } from './lab.ts';

test("a reclaim arrives live, and counts down by the site's clock, which is not the browser's", async () => {
  const { ada, speech, visit } = await openLab();
  await ada.jobs.create({ name: HTML_NAME, notice: '10m' });
  const page = await visit(ada, '/jobs');
  const main = page.getByRole('main');
  await expectText(main, 'Running');

  await speech.leases.create(oneHost(0, 1));
  await expectText(main, /Reclaimed in (?:10m 00|9m \d\d)s/);
  await expectAccessible(page);
  await page.getByRole('link', { name: HTML_NAME }).click();
  await expectText(main, 'A lease needs its capacity. It loses its capacity at 00:10');
  expect([await page.locator('h1').innerText(), await page.locator('img').count()]).toEqual([HTML_NAME, 0]);
  const timer = page.getByRole('timer');
  const first = await timer.innerText();
  await expect.poll(() => timer.innerText()).not.toBe(first);
  await expectAccessible(page);

  await press(page, 'Release now');
  await answer(page, 'Release now');
  await expectText(main, 'Waiting to resume');
  expect((await speech.leases.list()).items).toMatchObject([{ status: 'active' }]);
  await press(page, 'Cancel job');
  await answer(page, 'Cancel job');
  await expectText(main, 'Cancelled');
});

test("a job's log is followed, and stays text", async () => {
  const { ada, admin, visit } = await openLab();
  await admin.providers.update('h1', { driver: 'lab' });
  const { id } = await ada.jobs.create({ command: ['python', 'my train.py'] });
  const grants = admin.grants('lab');
  const grant = (await grants.list()).items[0]!.id;
  const { offset } = await grants.appendLog(grant, { offset: 0, text: `${HTML_NAME}\n` });
  const page = await visit(ada, `/jobs/${id}`, PHONE);
  const output = page.getByRole('region', { name: 'Output' });
  await expectText(output, HTML_NAME);
  await grants.appendLog(grant, { offset, text: 'epoch 2\n' });
  await expectText(output, `${HTML_NAME}\nepoch 2`);
  await expectText(page.getByRole('main'), 'python "my train.py"');
  await expectAccessible(page);
});
