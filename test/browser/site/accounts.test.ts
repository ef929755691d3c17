import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { oneHost, refusalOf } from '../../support/app.ts';
import { expectAccessible, expectText, openSite } from '../harness.ts';
import { answer, press } from '../holdings/lab.ts';

async function openLab() {
  const site = await openSite();
  await site.hosts(1, { resources: { cpu: 64, gpu: 8 }, labels: { model: 'H100' } });
  return { ...site, ada: await site.person('ada', { vision: 'lead' }) };
}

test('a rate that is set on the page shows before booking, and in the statement and its CSV', async () => {
  const { admin, ada, visit } = await openLab();
  const page = await visit(admin, '/site/accounts/rates');
  await press(page, 'Add a rate');
  await page.getByLabel('Leased', { exact: true }).fill('2.5');
  await page.getByLabel('Currency').fill('EUR');
  await expectAccessible(page);
  await answer(page, 'Save');
  await expectText(page.getByRole('table'), /GPUs\s+2\.5 EUR per gpu-hour/);

  await ada.leases.create({ ...oneHost(100, 110), labels: { grant: 'g1' } });
  const own = await visit(ada, '/find');
  await own
    .getByRole('button', { name: /^Choose the offer/ })
    .first()
    .click();
  await expectText(own.getByRole('dialog'), /Cost\s+[\d,.]+ EUR, at [\d.]+ EUR an hour/);

  const statement = await visit(ada, '/site/accounts');
  await statement.getByRole('textbox', { name: 'Lease or job label' }).fill('grant');
  await statement.keyboard.press('Enter');
  await expectText(
    statement.getByRole('table'),
    /vision\s+ada\s+H100\s+g1\s+80 GPU-hours\s+0 GPU-hours\s+200\.00 EUR/,
  );
  await expectAccessible(statement);
  const [file] = await Promise.all([statement.waitForEvent('download'), press(statement, 'Download CSV')]);
  expect(readFileSync(await file.path(), 'utf8')).toContain('vision,ada,gpu,80,0,0,0,200,H100,g1\r\n');
});

test('the audit shows who changed what, and the demand what was refused', async () => {
  const { admin, ada, visit } = await openLab();
  await ada.leases.create(oneHost(0, 10));
  await refusalOf(ada.leases.create({ ...oneHost(2, 4), reservations: [{ resources: { gpu: 4 } }] }));
  await admin.users.update('ada', { admin: true });
  const page = await visit(admin, '/site/accounts/demand');
  await expectText(page.getByRole('table'), /GPUs\s+Any\s+1\s+1\s+0\s+0\s+8 GPU-hours\s+8 hours/);
  await expectAccessible(page);
  await page.getByRole('link', { name: 'Audit' }).click();
  await expectText(page.getByRole('table'), /users: ada\s+admin: false → true/);
  await page.getByLabel('Who').fill('ada');
  await expect.poll(() => page.getByRole('row').count()).toBe(2);
  await press(page, 'Details');
  await expectText(page.getByRole('dialog'), /Created[\s\S]*"project": "vision"/);
  await expectAccessible(page);
});
