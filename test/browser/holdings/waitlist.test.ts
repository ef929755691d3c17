import { expect, test } from 'vitest';
import { at, oneHost } from '../../support/app.ts';
import { expectAccessible, expectText, PHONE } from '../harness.ts';
import { answer, HTML_NAME, openLab, press } from './lab.ts';

const FIND_AT_THREE = `/find?what=hosts&for=2h&start=${at(3)}`;

test('a refused search waits with one click, shows its position, and is booked before one’s eyes', async () => {
  const { visit, ada, speech } = await openLab();
  const blocker = await speech.leases.create(oneHost(2, 8));
  const ahead = await speech.waitlist.create(oneHost(3, 5));
  const page = await visit(ada, FIND_AT_THREE);
  const main = page.getByRole('main');
  await press(page, 'Wait for it');
  await expectText(main, /Waitlist \(1\).*Waiting for room, at position 2/s);
  await expectAccessible(page);
  await speech.waitlist.delete(ahead.id);
  await expectText(main, 'at position 1');
  await speech.leases.delete(blocker.id);
  await expectText(main, /Nothing is waiting.*No longer waiting.*Booked/s);
});

test('one click takes the earliest start, and the lease then moves up', async () => {
  const { visit, ada, speech } = await openLab();
  const blocker = await speech.leases.create(oneHost(1, 8));
  const page = await visit(ada, FIND_AT_THREE);
  const main = page.getByRole('main');
  await press(page, 'Take the earliest and move up');
  await expectText(main, /30 minutes of warning, but not before .*03:00/);
  await speech.leases.delete(blocker.id);
  await expectText(main, 'Starts in 3 hours');
  await press(page, 'Move up');
  await page.getByLabel('Not before (optional)').fill('2027-03-01T02:00');
  await answer(page, 'Save');
  await expectText(main, 'Starts in 2 hours');
});

test('an extension is asked for with a message, and a lead approves only what is theirs to approve', async () => {
  const { visit, admin, person, hosts, ada, bo } = await openLab();
  await hosts(2);
  const lea = await person('lea', { vision: 'lead' });
  await admin.projects.update('vision', {
    limits: [{ maxDuration: '4h', waivableBy: 'lead' }, { maxAhead: '1d' }],
  });
  const { id } = await ada.leases.create({ ...oneHost(0, 4), name: 'train' });
  await bo.waitlist.create({ ...oneHost(50, 51), name: 'far' });
  await bo.waitlist.create({ ...oneHost(5, 15), name: 'long' });
  const page = await visit(ada, `/leases/${id}`);
  await press(page, 'Extend');
  await answer(page, 'Extend');
  await page.getByLabel('Message to the approver').fill(HTML_NAME);
  await expectAccessible(page);
  await page.keyboard.press('Enter');
  await expectText(page.getByRole('main'), 'Waiting for approval by a lead of vision');

  const list = await visit(lea, '/leases/waitlist?whose=project');
  await expectText(list.getByRole('table', { name: 'For you to approve' }), HTML_NAME);
  await expectText(list.getByRole('table', { name: 'Waiting', exact: true }), /far.*by an administrator/s);
  await list.setViewportSize(PHONE.viewport);
  await expectAccessible(list);
  await press(list, 'Approve train');
  await expect.poll(async () => (await ada.leases.get(id)).end).toBe(at(5));
  await press(list, 'Decline long');
  await list.getByLabel('Reason (optional)').fill('Split it');
  await answer(list, 'Decline');
  await expectText(list.getByRole('table', { name: 'No longer waiting' }), /Declined by lea.*Split it/s);
});

test('an administrator sees whom a booking displaces, and sees it again if that changes', async () => {
  const { visit, admin, ada, bo } = await openLab();
  await ada.leases.create({ ...oneHost(2, 4), name: 'thesis' });
  const page = await visit(admin, FIND_AT_THREE);
  const dialog = page.getByRole('dialog');
  await press(page, 'Displace others…');
  await expectText(dialog, /cancels 1 lease.*thesis\s+ada in vision/s);
  await dialog.getByLabel('Reason').fill('The incident');
  await bo.leases.create(oneHost(4, 6));
  await answer(page, 'Displace and book');
  await expectText(dialog, /cancels 2 leases.*nothing was done/s);
  await expectAccessible(page);
  await answer(page, 'Displace and book');
  await expectText(page.getByRole('main'), 'Starts in 3 hours');
  await expectText((await visit(ada, '/leases/waitlist')).getByRole('main'), /thesis.*An urgent booking/s);
});

test('the limit editor keeps who may waive a limit, and a limit that nobody may waive offers no asking', async () => {
  const { visit, admin, ada } = await openLab();
  await admin.projects.update('vision', { limits: [{ maxDuration: '1d', waivableBy: 'lead' }] });
  const asking = await visit(ada, '/find?what=hosts&for=3d');
  await asking.getByRole('button', { name: 'Ask for approval' }).waitFor();
  const page = await visit(admin, '/site/projects/vision');
  await page.getByRole('button', { name: /^Edit/ }).click();
  await page.getByLabel('Longest lease').fill('2 days');
  await answer(page, 'Save');
  await expectText(page.getByRole('main'), /2 days\. A lead or an administrator may approve/);
  await page.getByRole('button', { name: /^Edit/ }).click();
  await page.getByLabel('Who may waive it').selectOption('nobody');
  await answer(page, 'Save');
  await expectText(page.getByRole('main'), 'Nobody may approve');
  await asking.reload();
  await expectText(asking.getByRole('alert'), 'over a limit');
  expect(await asking.getByRole('button', { name: 'Ask for approval' }).count()).toBe(0);
});
