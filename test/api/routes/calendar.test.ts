import { expect, test } from 'vitest';
import { at, oneHost, openTestApp } from '../../support/app.ts';

test('slots are cut where what is free changes, or into buckets', async () => {
  const { admin, hosts } = await openTestApp();
  await hosts(2, { resources: { cpu: 8 } });
  await admin.leases.create({ ...oneHost(1, 2), reservations: [{ resources: { cpu: 0.5 } }] });
  const [all, less] = [
    { hosts: 2, cpu: 16 },
    { hosts: 1, cpu: 15.5 },
  ];
  expect(await admin.calendar.get({ from: at(0), to: at(4) })).toEqual({
    capacity: all,
    slots: [
      { start: at(0), end: at(1), free: all },
      { start: at(1), end: at(2), free: less },
      { start: at(2), end: at(4), free: all },
    ],
  });
  const { slots } = await admin.calendar.get({ to: at(4), step: '2h' });
  expect(slots.map(({ free }) => free)).toEqual([less, all]);
});

test.each([
  'from=2027-03-01T09:00:00+01:00',
  'from=2027-03-01T09:00:00.000+01:00',
  'from=2027-03-01T09:00:00%2B01:00',
  'from=2027-03-01+09:00&timeZone=Europe/Paris',
])('?%s starts a week at 08:00 UTC', async (query) => {
  const { admin } = await openTestApp();
  const { body } = await admin.send('GET', `/calendar?${query}`);
  expect(body.slots).toEqual([{ start: at(8), end: at(8 + 168), free: { hosts: 0 } }]);
});

test.each([
  ['keeps the holder to itself', false, {}],
  ['names the holder once opened', true, { name: 'plan', project: 'vision', user: 'ada' }],
])('the calendar %s', async (_, openCalendar, holder) => {
  const { hosts, person, program } = await openTestApp({ policy: { openCalendar } });
  await hosts(1, { resources: { cpu: 8 } });
  const [ada, speech] = [await person('ada', { vision: 'member' }), await program('speech')];
  const { id } = await ada.leases.create({ ...oneHost(1, 2), name: 'plan' });
  const block = { start: at(1), end: at(2), kind: 'lease', resources: { cpu: 8 } };
  expect((await speech.calendar.providers.list()).items).toEqual([
    { name: 'h1', kind: 'host', status: 'up', resources: { cpu: 8 }, blocks: [{ ...block, ...holder }] },
  ]);
  expect((await ada.calendar.providers.list()).items[0]!.blocks).toMatchObject([
    { ...block, id, name: 'plan' },
  ]);
});
