import { expect, test } from 'vitest';
import { at, oneHost, openTestApp } from '../../support/app.ts';

/** One host that `vision` owns, and a program of another project. */
async function ownedSite() {
  const site = await openTestApp();
  const [owner, guest] = [await site.program('vision'), await site.program('speech')];
  await site.hosts(1, { owner: 'vision', openWithin: '3h' });
  return { ...site, owner, guest };
}

test('other projects see that a provider is owned, and never by whom', async () => {
  const { app, admin, owner, guest } = await ownedSite();
  const { id } = await guest.jobs.create({});
  await owner.jobs.create({});
  const stream = await app.request('/api/v1/events?after=0', {
    headers: { authorization: `Bearer ${guest.token}`, accept: 'text/event-stream' },
  });
  const chunks = stream.body!.pipeThrough(new TextDecoderStream()).getReader();
  let streamed = '';
  while (!streamed.includes('provider.created')) streamed += (await chunks.read()).value;
  const seen = [
    streamed,
    await guest.providers.list(),
    await guest.events.list(),
    await guest.jobs.get(id),
    await guest.send('GET', '/calendar/providers'),
    await guest.send('POST', '/forecast', oneHost(1, 9)),
    await guest.send('POST', '/leases', oneHost(1, 9)),
  ];
  expect(JSON.stringify(seen)).not.toContain('vision');
  expect(await guest.providers.get('h1')).toMatchObject({ owned: true, openWithin: 'PT3H' });
  expect((await guest.providers.list({ where: 'owner=vision' })).items).toEqual([]);
  for (const insider of [admin, owner]) expect((await insider.providers.get('h1')).owner).toBe('vision');
});

test('advice keeps to openWithin', async () => {
  const { owner, guest } = await ownedSite();
  const forecast = await guest.send('POST', '/forecast', oneHost(1, 9));
  expect(forecast.body.reservations[0].rejectedBy).toEqual({ owner: 1 });
  await owner.leases.create(oneHost(0, 1));
  await owner.leases.create(oneHost(4, 5));
  const offers = await guest.send('POST', '/offers', { reservations: [{}], duration: '1h' });
  expect(offers.body.items).toEqual([{ start: at(1), end: at(2) }]);
  const { id } = await guest.leases.create(oneHost(1, 2));
  expect((await guest.send('PATCH', `/leases/${id}`, { end: at(9) })).body.latestEnd).toBe(at(3));
});

test('a null takes the owner away', async () => {
  const { admin, guest } = await ownedSite();
  const provider = await admin.providers.update('h1', { owner: null, openWithin: null });
  expect(provider).toMatchObject({ owned: false, owner: null, openWithin: 'PT0S' });
  expect((await guest.leases.create(oneHost(1, 9))).status).toBe('pending');
});
