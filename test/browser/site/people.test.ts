import { expect, test } from 'vitest';
import { oneHost } from '../../support/app.ts';
import { expectAccessible, expectText, openSite, PHONE } from '../harness.ts';

test('a lead invites to their own project and revokes, and sees nothing of the administrators', async () => {
  const { person, visit, withToken, url } = await openSite();
  const page = await visit(await person('lin', { vision: 'lead', speech: 'member' }), '/site', PHONE);
  const dialog = page.getByRole('dialog');
  await page.getByRole('button', { name: 'Invite someone' }).click();
  expect(await page.locator('.tabs a').allInnerTexts()).toEqual([
    'Invites',
    'Usage',
    'Accounts',
    'Import bookings',
  ]);
  expect(await dialog.getByLabel('Project 1').locator('option').allInnerTexts()).toEqual(['vision']);
  await dialog.getByLabel('User name').fill('ada');
  await expectAccessible(page);
  await dialog.getByRole('button', { name: 'Make the link' }).click();
  const [address, secret] = (await dialog.locator('code').innerText()).split('#');
  expect(address).toBe(`${url}/invite`);
  expect(await withToken(secret!).invites.own()).toMatchObject({
    user: 'ada',
    projects: { vision: 'member' },
  });
  await dialog.getByRole('button', { name: 'Done' }).click();
  await page.getByRole('button', { name: 'Revoke the invite of ada' }).click();
  await dialog.getByRole('button', { name: 'Revoke' }).click();
  await expectText(page.getByRole('main'), 'No invite is open');
  await expect(withToken(secret!).invites.own()).rejects.toThrow('revoked');
});

test('a project and a person are added, an edit keeps what others changed meanwhile, and they are disabled', async () => {
  const { admin, visit } = await openSite();
  const page = await visit(admin, '/site/projects');
  const dialog = page.getByRole('dialog');
  await page.getByRole('button', { name: 'Add a project' }).click();
  await page.keyboard.type('vision\n');
  await page.getByRole('link', { name: 'Limits of vision' }).waitFor();
  await page.getByRole('link', { name: 'People' }).click();
  await page.getByRole('button', { name: 'Add a person' }).click();
  await page.keyboard.type('ada\n');
  await page.getByRole('button', { name: 'Edit ada' }).click();
  await admin.users.update('ada', { admin: true, email: 'ada@example.org', login: 'ada' });
  await dialog.getByRole('button', { name: 'Add a role' }).click();
  await dialog.getByLabel('Project 1').selectOption('vision');
  await dialog.getByLabel('Role of vision').selectOption('Lead');
  await dialog.getByRole('button', { name: 'Save' }).click();
  await expectText(dialog, 'It changed meanwhile');
  await dialog.getByRole('button', { name: 'Save' }).click();
  await page.getByRole('button', { name: 'Disable ada' }).click();
  await dialog.getByRole('button', { name: 'Disable' }).click();
  await expectText(page.getByRole('row', { name: 'ada' }), /Disabled.*vision lead/s);
  await expectAccessible(page);
  expect(await admin.users.get('ada')).toMatchObject({
    disabled: true,
    admin: true,
    email: 'ada@example.org',
    login: 'ada',
    projects: { vision: 'lead' },
  });
});

test('a limit is added in plain words, shows what is used of it, and leaves the others alone', async () => {
  const { admin, hosts, person, visit } = await openSite();
  await hosts(3);
  const ada = await person('ada', { vision: 'member' });
  const other = {
    where: 'cpu>=8',
    perUser: true,
    maxAhead: 'PT48H',
    concurrent: { memory: 33_333 * 2 ** 20 },
  };
  await admin.projects.put('vision', { limits: [other] });
  await ada.leases.create(oneHost(0, 5));
  const page = await visit(admin, '/site/projects/vision');
  const dialog = page.getByRole('dialog');
  await page.getByRole('button', { name: 'Add a limit' }).click();
  await dialog.getByLabel('Longest lease').fill('a while');
  await page.keyboard.press('Enter');
  await expectText(dialog, 'is not a length of time');
  await dialog.getByLabel('Longest lease').fill('7 days');
  await dialog.getByRole('button', { name: 'Add a cap' }).click();
  await dialog.getByLabel('Most of hosts').fill('2');
  await dialog.getByRole('button', { name: 'Add a budget' }).click();
  await dialog.getByLabel('Hours of hosts').fill('1,000');
  await expectAccessible(page);
  await dialog.getByRole('button', { name: 'Save' }).click();
  await expectText(page.getByRole('main'), /1 held now, 1 left.*5 booked, 995 left/s);
  await expectAccessible(page);
  const added = {
    maxDuration: 'PT168H',
    concurrent: { hosts: 2 },
    budget: { per: 'PT720H', hours: { hosts: 1000 } },
  };
  expect((await admin.projects.get('vision')).limits).toEqual([other, added]);

  await page.getByRole('button', { name: 'Edit' }).first().click();
  await page.keyboard.type('1 day\n');
  await expectText(page.getByRole('main'), '1 day');
  expect((await admin.projects.get('vision')).limits).toEqual([{ ...other, maxDuration: 'PT24H' }, added]);

  await page.getByRole('button', { name: 'Remove' }).first().click();
  await dialog.getByRole('button', { name: 'Remove' }).click();
  await expect.poll(async () => (await admin.projects.get('vision')).limits).toEqual([added]);
});
