import { expect, test } from 'vitest';
import { BOUNDS } from '../../../src/model/bounds.ts';
import { at, oneHost } from '../../support/app.ts';
import { openFeeds } from './reading.ts';

test('a lease is one event from its hold to its early release, with a rising sequence', async () => {
  const { ada, advance, eventsAt } = await openFeeds();
  const { url } = await ada.feeds.create();
  const { id } = await ada.leases.create({ ...oneHost(1, 5), name: 'pretrain', holdFor: '10m' });
  let sequence = -1;
  async function expectEvent(fields: object) {
    const events = await eventsAt(url);
    expect(events).toMatchObject([{ uid: id, summary: 'pretrain', start: at(1), ...fields }]);
    expect(events[0]!.sequence).toBeGreaterThan(sequence);
    sequence = events[0]!.sequence;
  }

  await expectEvent({ status: 'TENTATIVE', end: at(5), location: 'h1' });
  await ada.leases.confirm(id);
  await expectEvent({ status: 'CONFIRMED', alarms: ['END -PT1H', 'START -PT10M'] });
  await ada.leases.update(id, { end: at(6), warnBefore: '2h' });
  await expectEvent({ end: at(6), alarms: ['END -PT2H', 'START -PT10M'] });
  await advance(2 * 3600);
  await ada.leases.delete(id);
  await expectEvent({ status: 'CONFIRMED', end: at(2), alarms: [] });
});

test('cancelled and expired leases stay as cancelled events for a while', async () => {
  const { ada, advance, eventsAt } = await openFeeds();
  const { url } = await ada.feeds.create();
  await ada.leases.delete((await ada.leases.create(oneHost(1, 2))).id);
  await ada.leases.delete((await ada.leases.create({ ...oneHost(1, 2), end: null, renewWithin: '1h' })).id);
  await ada.leases.create({ ...oneHost(1, 2), holdFor: '1m' });
  await advance(60);
  expect(await eventsAt(url)).toMatchObject(Array(3).fill({ status: 'CANCELLED', alarms: [] }));
  await advance(BOUNDS.feedAgeSeconds + 2 * 3600);
  expect(await eventsAt(url)).toEqual([]);
});

test('an open-ended lease grows with each renewal, and a short one is still reminded of its end', async () => {
  const { ada, advance, eventsAt } = await openFeeds();
  const { url } = await ada.feeds.create();
  const { id } = await ada.leases.create({ ...oneHost(0, 1), end: null, renewWithin: '2h' });
  await ada.leases.create(oneHost(3, 3.5));
  await advance(3600);
  await ada.leases.renew(id);
  expect(await eventsAt(url)).toMatchObject([
    { end: at(3), description: expect.stringContaining('until it is released'), alarms: ['START -PT10M'] },
    { alarms: ['END -PT15M', 'START -PT10M'] },
  ]);
});

test("users' text stays text, in lines of at most 75 bytes", async () => {
  const { ada, app, calendarAt, namesAt } = await openFeeds();
  const names = [
    ['a,b;c\\n "d": <b>', 'a,b;c\\n "d": <b>'],
    ['x\r\nEND:VEVENT\rBEGIN:VEVENT\nUID:y', 'x\nEND:VEVENT\nBEGIN:VEVENT\nUID:y'],
    ['bell\u0007\u001b[0m\u007f', 'bell\uFFFD\uFFFD[0m\uFFFD'],
    ['予約🧪é'.repeat(50), '予約🧪é'.repeat(50)],
  ] as const;
  for (const [name] of names) await ada.leases.create({ ...oneHost(1, 2), name });
  const { url } = await ada.feeds.create({ name: 'mine\r\nX-PLANTED:1' });

  expect(await namesAt(url)).toEqual(names.map(([, shown]) => shown));
  expect((await calendarAt(url)).hasProperty('x-planted')).toBe(false);
  const lines = (await (await app.request(url!)).text()).split('\r\n');
  expect(lines.filter((line) => Buffer.byteLength(line) > 75 || /\p{Cc}/u.test(line))).toEqual([]);
  expect(lines.slice(-2)).toEqual(['END:VCALENDAR', '']);
});

test("an event's alarms come after all of its properties", async () => {
  const { ada, app } = await openFeeds();
  await ada.leases.delete((await ada.leases.create(oneHost(1, 2))).id);
  for (const name of ['END:VALARM', 'a\r\nEND:VEVENT']) await ada.leases.create({ ...oneHost(2, 3), name });
  const text = await (await app.request((await ada.feeds.create()).url!)).text();
  const eachEvent = ['BEGIN:VALARM', 'END:VEVENT'];
  expect(text.match(/(?<=\nEND:VALARM\r\n).*/g)).toEqual([...eachEvent, ...eachEvent]);
});

test('an app is told how often to ask, and gets no body until something changes', async () => {
  const { ada, app, advance, calendarAt } = await openFeeds();
  const { url } = await ada.feeds.create();
  const { id } = await ada.leases.create(oneHost(1, 2));
  const { headers } = await app.request(url!);
  const again = async () =>
    (await app.request(url!, { headers: { 'if-none-match': `W/${headers.get('etag')}` } })).status;
  expect(headers.get('content-type')).toBe('text/calendar; charset=utf-8');
  expect(String((await calendarAt(url)).getFirstPropertyValue('refresh-interval'))).toBe('PT15M');

  await advance(60);
  expect(await again()).toBe(304);
  await ada.leases.update(id, { name: 'renamed' });
  expect(await again()).toBe(200);
});

test('a full feed keeps the leases that start first', async () => {
  const { ada, program, namesAt } = await openFeeds();
  const repeat = `FREQ=DAILY;COUNT=${BOUNDS.feedLeases}`;
  await ada.series.create({ ...oneHost(24, 25), repeat, timeZone: 'UTC' });
  await ada.leases.create({ ...oneHost(1, 2), name: 'soon' });
  const names = await namesAt((await ada.feeds.create()).url);
  expect([names.length, names[0]]).toEqual([BOUNDS.feedLeases, 'soon']);
  const ci = await program('vision');
  await ci.leases.create({ ...oneHost(2, 3), name: 'next' });
  await ci.leases.create({ ...oneHost(30_000, 30_001), name: 'far' });
  const all = await namesAt((await ci.feeds.create()).url);
  expect([all.length, all[0], all[1], all.includes('far')]).toEqual([
    BOUNDS.feedLeases,
    'soon',
    'next',
    false,
  ]);
});

test('a lease follows its edits into and out of feeds, once each', async () => {
  const { ada, person, namesAt } = await openFeeds();
  const bo = await person('bo', { speech: 'member' });
  const urls = [(await ada.feeds.create()).url, (await bo.feeds.create()).url];
  const shown = () => Promise.all(urls.map(namesAt));
  await ada.leases.create({ ...oneHost(3, 4), name: 'own' });
  const reservations = [{ count: 3, assignTo: ['ada', 'bo', 'bo'] }];
  const { id, ...lease } = await ada.leases.create({ ...oneHost(1, 2), name: 'class', reservations });
  expect(await shown()).toEqual([['class', 'own'], ['class']]);
  await ada.leases.update(id, { start: at(5), end: at(6), name: 'later' });
  expect(await shown()).toEqual([['own', 'later'], ['later']]);
  await ada.leases.update(id, {
    reservations: [{ id: lease.reservations[0]!.id, count: 1, assignTo: ['ada'] }],
  });
  expect(await shown()).toEqual([['own', 'later'], []]);
});

test('a feed keeps the finished leases that end last, whenever they were booked', async () => {
  const { ada, namesAt } = await openFeeds();
  await ada.leases.delete((await ada.leases.create({ ...oneHost(900, 901), name: 'far' })).id);
  const repeat = `FREQ=HOURLY;COUNT=${BOUNDS.feedFinishedLeases}`;
  await ada.series.delete((await ada.series.create({ ...oneHost(1, 2), repeat, timeZone: 'UTC' })).id);
  const names = await namesAt((await ada.feeds.create()).url);
  expect([names.length, names.at(-1)]).toEqual([BOUNDS.feedFinishedLeases, 'far']);
});

test('an event is stamped with the time of its last change', async () => {
  const { ada, advance, eventsAt } = await openFeeds();
  const { url } = await ada.feeds.create();
  const { id } = await ada.leases.create(oneHost(5, 6));
  await advance(3600);
  expect(await eventsAt(url)).toMatchObject([{ stamp: at(0) }]);
  await ada.leases.update(id, { end: at(7) });
  expect(await eventsAt(url)).toMatchObject([{ stamp: at(1) }]);
});
