import { newCursor, SUBSCRIPTION_CURSOR } from '../../src/model/delivery.ts';
import { at, oneHost, refusalOf } from './app.ts';
import { openBlazar } from './blazar.ts';

/** Text that a careless backup would mangle, or run. */
const AWKWARD = `é😀 "quoted" \\n \\. '); drop table leases; -- $1 __proto__`;

export const RETRIED = {
  key: 'first-try',
  body: { ...oneHost(24, 48), name: 'pretrain', reservations: [{ where: 'name=h1' }] },
};

/** A small site with a row in every table, an hour after the test's clock started. */
export async function openSampleSite(options: Parameters<typeof openBlazar>[0] = {}) {
  const site = await openBlazar(options);
  const { admin, ledger, clock } = site;
  await site.hosts(3, { labels: { rack: 'r1' }, cleaningTime: '2h' });
  await admin.providers.put('scratch', { kind: 'pool', resources: { storage: '200Ti' } });
  const lab = site.withToken((await admin.tokens.create({ role: 'driver', driver: 'lab' })).token!);
  const ada = await site.person('ada', { vision: 'lead' });
  await admin.projects.put('vision', { limits: [{ concurrent: { gpu: 8 } }] });
  await admin.rates.put({ currency: 'EUR', items: [{ class: 'gpu', leased: 2, borrowed: 0.5 }] });
  const webhook = await ada.subscriptions.create({
    url: 'http://127.0.0.1:9/hook',
    types: ['lease.created'],
  });

  await ada.leases.create({ ...oneHost(0, 1), name: 'finished', reservations: [{ where: 'name=h2' }] });
  await ledger.cursors.swap(newCursor(SUBSCRIPTION_CURSOR + webhook.id, ledger.peek().state.seq));
  const pending = await ada.leases.create(RETRIED.body, { idempotencyKey: RETRIED.key });
  await refusalOf(ada.leases.create(RETRIED.body));
  await site.advance(3600);
  await ada.leases.create({
    ...oneHost(1, 9),
    name: 'active',
    reservations: [{ resources: { storage: '1Ti' } }],
  });
  await ada.series.create({ ...oneHost(72, 73), repeat: 'FREQ=DAILY;COUNT=2', timeZone: 'Europe/Paris' });
  await ada.waitlist.create({ ...RETRIED.body, name: 'next', message: AWKWARD });
  await admin.maintenance.create({ where: 'name=h3', start: at(200), end: at(201) });
  await site.call('PATCH', '/os-hosts/properties/rack', { private: true });
  await ada.invites.create({ user: 'newcomer', projects: { vision: 'member' } });
  await ada.feeds.create({ name: 'mine' });

  await lab.providers.put('m1', { resources: { cpu: 8, gpu: 2 } });
  await ada.uploads.create({ data: 'H4sI' });
  const job = await ada.jobs.create({ resources: { gpu: 1 }, command: ['echo', AWKWARD] });
  const [grant] = (await lab.grants('lab').list()).items;
  await lab.grants('lab').report(grant!.id, { state: 'present' });
  await lab.grants('lab').appendLog(grant!.id, { offset: 0, text: `${AWKWARD}\r\n\t\u2028\ufeff` });
  const { seq } = ledger.peek().state;
  await ledger.outbox.add(
    [{ lease: pending.id, kind: 'ready', user: 'ada', seq, time: clock.now, gist: null }],
    true,
  );
  return { ...site, ada, lab, pending, job, webhook };
}
