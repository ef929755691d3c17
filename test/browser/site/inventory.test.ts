import { expect, test } from 'vitest';
import { at, oneHost } from '../../support/app.ts';
import { expectAccessible, expectText, openSite } from '../harness.ts';

const MARKUP = '<img src=x onerror=alert(1)>';

test('hosts are paged and searched, an edit writes only what was edited, and adding never replaces', async () => {
  const { admin, hosts, visit } = await openSite();
  await hosts(30, { resources: { cpu: 8, memory: '33333Mi' }, labels: { vram: 80, rack: 'r1' } });
  const page = await visit(admin, '/site/inventory');
  await page.getByRole('button', { name: 'Next' }).click();
  await expectText(page.getByRole('main'), '26 to 30 of 30');
  await expectAccessible(page);
  await page.getByRole('searchbox', { name: 'Name' }).fill('H17');
  await page.getByRole('link', { name: 'h17' }).click();
  await page.getByRole('button', { name: 'Edit' }).click();
  await page.getByLabel('Amount of cpu').fill('12');
  await page.getByRole('button', { name: 'Remove rack' }).click();
  await page.getByRole('button', { name: 'Add a label' }).click();
  await page.keyboard.type('constructor');
  await page.getByLabel('Value of constructor').fill(MARKUP);
  await page.getByLabel('Cleaning time').fill('1 hour 30 minutes');
  await expectAccessible(page);
  await page.getByRole('button', { name: 'Save' }).click();
  await expectText(page.getByRole('definition'), MARKUP);
  const { resources, labels, cleaningTime } = await admin.providers.get('h17');
  expect([resources, labels, cleaningTime]).toEqual([
    { cpu: 12, memory: 33_333 * 2 ** 20 },
    { vram: 80, constructor: MARKUP },
    'PT1H30M',
  ]);

  await page.getByRole('link', { name: 'Inventory', exact: true }).click();
  const dialog = page.getByRole('dialog');
  await page.getByRole('button', { name: 'Add a host' }).click();
  await dialog.getByLabel('Name').fill('h1');
  await dialog.getByLabel('Amount of gpu').fill('2');
  await page.keyboard.press('Enter');
  await expectText(dialog, 'The name h1 is taken');
  await dialog.getByLabel('Name').fill('g1');
  await page.keyboard.press('Enter');
  await expectText(page.getByRole('definition'), '2 GPUs');
  await page.getByRole('button', { name: 'Delete' }).click();
  await expectText(dialog, 'Nobody is affected');
  await dialog.getByRole('button', { name: 'Delete' }).click();
  await page.getByRole('link', { name: 'h1', exact: true }).click();
  expect((await admin.providers.list({ limit: 1 })).items).toMatchObject([
    { name: 'h1', resources: { cpu: 8 } },
  ]);
  await admin.providers.delete('h1');
  await expectText(page.getByRole('main'), 'h1 is not in the inventory');
});

test('draining, taking down and maintenance show who is affected first', async () => {
  const { admin, hosts, person, visit } = await openSite();
  await hosts(1);
  const ada = await person('ada', { vision: 'member' });
  const pinned = [{ where: 'name=h1' }];
  const stuck = await ada.leases.create({ ...oneHost(1, 3), name: MARKUP, reservations: pinned });
  await ada.leases.create({ ...oneHost(3, 5), name: 'sweep' });
  await hosts(2);
  const page = await visit(admin, '/site/inventory/h1');
  const dialog = page.getByRole('dialog');
  await page.getByRole('button', { name: 'Take down' }).click();
  await expectText(dialog.getByRole('row', { name: MARKUP }), /ada in vision.*Degraded/s);
  await expectText(dialog.getByRole('row', { name: 'sweep' }), 'Moves');
  await page.keyboard.press('Escape');
  await page.getByRole('button', { name: 'Delete' }).click();
  await expectText(dialog, 'It holds 2 unfinished leases');
  await page.keyboard.press('Escape');
  await page.getByRole('button', { name: 'Drain' }).click();
  await expectText(dialog.getByRole('row', { name: 'sweep' }), 'Stays');
  await dialog.getByRole('button', { name: 'Drain' }).click();
  await expectText(page.getByRole('definition'), 'Draining');
  await page.getByRole('button', { name: 'Put back in service' }).click();
  await expectText(page.getByRole('definition'), /^Up/);

  await page.getByRole('button', { name: 'Plan maintenance' }).click();
  await dialog.getByLabel('Reason').fill(MARKUP);
  await dialog.getByLabel('Hosts').fill('h1, h9');
  await page.keyboard.press('Enter');
  await expectText(dialog, 'No host that matches is called h9');
  await dialog.getByLabel('Hosts').fill('h1');
  await page.keyboard.down('Enter');
  await expectText(dialog, 'Nobody is affected');
  // Neither the key's repeat nor the second half of a double click confirms.
  await page.keyboard.down('Enter');
  await page.keyboard.up('Enter');
  await dialog.getByRole('button', { name: 'Plan it' }).hover();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await dialog.getByLabel('Start').fill(at(2).slice(0, 16));
  await dialog.getByRole('button', { name: 'See who is affected' }).click();
  await expectText(dialog.getByRole('row', { name: MARKUP }), /ada in vision.*Degraded/s);
  await expectText(dialog.getByRole('row', { name: 'sweep' }), 'Moves');
  await expectAccessible(page);
  expect((await admin.maintenance.list()).items).toEqual([]);

  await ada.leases.create({ ...oneHost(6, 7), name: 'latecomer', reservations: pinned });
  await dialog.getByRole('button', { name: 'Plan it' }).click();
  await expectText(dialog, /changed meanwhile.*latecomer/s);
  expect((await admin.maintenance.list()).items).toEqual([]);
  await dialog.getByRole('button', { name: 'Plan it' }).click();
  await page.getByRole('definition').getByRole('link', { name: '02:00' }).click();
  await page.getByRole('button', { name: 'Call off' }).click();
  await expectText(page.getByRole('table'), MARKUP);
  expect((await admin.leases.get(stuck.id)).degraded).toBe(true);
  await dialog.getByRole('button', { name: 'Call off' }).click();
  await expectText(page.getByRole('main'), 'No maintenance is planned');
  expect((await admin.leases.get(stuck.id)).degraded).toBe(false);
});
