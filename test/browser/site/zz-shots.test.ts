import { test } from 'vitest';
import { at } from '../../support/app.ts';
import { openSite, PHONE } from '../harness.ts';

test('shots', async () => {
  const s = await openSite();
  const { admin } = s;
  const only = process.env.ONLY?.split(',');
  const d = await s.visit(admin, '/site');
  const p = await s.visit(admin, '/site', { ...PHONE, colorScheme: 'dark' });
  const shot = async (name, path, act?) => {
    if (only && !only.includes(name)) return;
    for (const [k, page] of [
      ['d', d],
      ['p', p],
    ] as const) {
      await page.goto(`${s.url}/#${path}`);
      await page.reload();
      await page.locator('.tabs').waitFor();
      await act?.(page);
      await page.waitForTimeout(900);
      await page.screenshot({
        path: `/tmp/shots/operator/${name}-${k}.png`,
        fullPage: k === 'd' && !(await page.getByRole('dialog').count()),
      });
    }
  };
  const click = (page, name) => page.getByRole('button', { name }).first().click();
  const F = '/work/shared/data/inventories/openb_node_list_all_node.csv';
  await shot('choose', '/site/import');
  await shot('bad', '/site/import', async (page) => {
    await page.getByLabel('Or paste').fill('name,cpu,memory\na,8,32\nb,lots,64\na,1,1Gi');
    await click(page, 'Preview');
    await page.getByRole('table').waitFor();
  });
  await shot('preview', '/site/import', async (page) => {
    await page.getByLabel('Choose a file').setInputFiles(F);
    await page.getByRole('alert').waitFor();
  });
  await d.goto(`${s.url}/#/site/import`);
  await d.reload();
  let t = Date.now();
  await d.getByLabel('Choose a file').setInputFiles(F);
  await click(d, /^Import/);
  await d.getByRole('button', { name: 'Next' }).waitFor();
  await d.getByText('Hosts and pools').waitFor();
  console.log('import ms', Date.now() - t);
  await d.goto('about:blank');
  await p.goto('about:blank');
  const ada = await s.person('ada', { vision: 'lead', speech: 'member' });
  const bo = await s.person('bo', { speech: 'member' });
  await admin.users.update('ada', { email: 'ada@example.org', login: 'ada' });
  await admin.projects.put('vision', {
    limits: [
      {
        maxDuration: '14d',
        maxAhead: '90d',
        concurrent: { gpu: 4000 },
        budget: { per: '30d', hours: { gpu: 400000 } },
      },
      { where: 'model=V100M32', perUser: true, concurrent: { hosts: 40 } },
    ],
  });
  let l;
  for (let i = 0; i < 9; i++) {
    l = await (i % 2 ? bo : ada).leases.create({
      project: i % 2 ? 'speech' : 'vision',
      name: `pretrain ${i}`,
      start: at(i * 27),
      duration: `${30 + i * 7}h`,
      reservations: [{ count: 50 + ((i * 37) % 90), where: 'gpu>=8' }],
    });
  }
  for (let i = 0; i < 6; i++) {
    await bo.jobs.create({ count: 60 + 30 * (i % 3), resources: { gpu: 8 }, duration: '31h' });
    await s.advance(22 * 3600);
  }
  const host = (await admin.leases.get(l.id)).reservations[0].allocations[0].provider;
  await admin.invites.create({ user: 'cy', projects: { vision: 'member' } });
  await admin.maintenance.create({ name: 'Firmware', where: 'model=A10', start: at(200), duration: '4h' });
  const lab = s.withToken((await admin.tokens.create({ role: 'driver', driver: 'lab' })).token!);
  await lab.providers.put('m1', { resources: { cpu: 8 } });
  await ada.leases.create({
    project: 'vision',
    start: 'now',
    duration: '1h',
    reservations: [{ where: 'name=m1' }],
  });
  await lab
    .grants('lab')
    .report((await lab.grants('lab').list()).items[0].id, {
      state: 'failed',
      message: 'no account called ada',
    });
  t = Date.now();
  await admin.capacity({ class: 'gpu', to: at(400), from: at(0) });
  console.log('capacity ms', Date.now() - t);
  await shot('capacity', '/site', (page) => page.getByRole('slider').waitFor());
  await shot('inventory', '/site/inventory');
  await shot('host', `/site/inventory/${host}`);
  await shot('edit', `/site/inventory/${host}`, (page) => click(page, 'Edit'));
  await shot('down', `/site/inventory/${host}`, (page) => click(page, 'Take down'));
  await shot('maint', '/site/maintenance');
  await shot('plan', '/site/maintenance', async (page) => {
    await click(page, 'Plan maint');
    await click(page, 'See who');
    await page.getByRole('alert').waitFor();
  });
  await shot('people', '/site/people');
  await shot('invite', '/site/invites', (page) => click(page, 'Invite some'));
  await shot('projects', '/site/projects');
  await shot('limits', '/site/projects/vision');
  await shot('limit', '/site/projects/vision', (page) => click(page, 'Edit'));
  await shot('drivers', '/site/drivers');
}, 400_000);
