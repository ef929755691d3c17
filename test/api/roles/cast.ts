import { at, oneHost } from '../../support/app.ts';
import { openBlazar } from '../../support/blazar.ts';
import type { CALLERS } from './rules.ts';

/** The name of all that vision makes, which no outsider may see. */
export const PRIVATE = 'private-plan';

export const SLICE = { project: 'vision', name: PRIVATE, resources: { cpu: 1 } };
const { resources, ...named } = SLICE;
export const BOOKING = { ...oneHost(1, 2), ...named, reservations: [{ resources }] };
export const SERIES = { ...BOOKING, repeat: 'FREQ=DAILY;COUNT=2', timeZone: 'UTC' };
export const WEBHOOK = { ...named, url: 'http://127.0.0.1:9/hook' };
export const WINDOW = { where: 'name=spare', start: at(100), end: at(101) };
export const ADDRESS = { floating_network_id: 'public', floating_ip_address: '203.0.113.7' };
export const INVITE = { user: 'newcomer', projects: { vision: 'member' } } as const;

/** A site with every caller, and a way to make each kind of object that a path names. */
export async function openCast() {
  const site = await openBlazar();
  const { admin, person, program, withToken, call } = site;
  const driverNamed = async (driver: string) =>
    withToken((await admin.tokens.create({ role: 'driver', driver })).token!);
  const [maker, lead] = [
    await person('maker', { vision: 'member' }),
    await person('lead', { vision: 'lead' }),
  ];
  const driver = await driverNamed('lab');
  const big = { resources: { cpu: 1000, memory: '1Ti' }, labels: { rack: 'r1' } };
  await driver.providers.putMany([
    { name: 'first', ...big },
    { name: 'spare', ...big },
  ]);
  const tokens = {
    nobody: undefined,
    reader: (await person('reader', { vision: 'reader' })).token,
    member: (await person('member', { vision: 'member' })).token,
    maker: maker.token,
    lead: lead.token,
    program: (await program('vision')).token,
    foreigner: (await person('foreigner', { speech: 'lead' })).token,
    driver: driver.token,
    otherDriver: (await driverNamed('other')).token,
    admin: admin.token,
    invitee: (await admin.invites.create({ user: 'invitee' })).secret,
  } satisfies Record<(typeof CALLERS)[number], string | undefined>;

  let serial = 0;
  const fresh = () => `n${++serial}`;
  const idOf = async (made: Promise<{ id: string | null }>) => (await made).id!;
  const nameOf = async (made: Promise<{ name: string }>) => (await made).name;
  const job = (terms = {}) => idOf(maker.jobs.create({ ...SLICE, renewWithin: '1h', ...terms }));
  const grantOf = async (id: string) =>
    (await driver.grants('lab').list({ limit: 1000 })).items.find((grant) => grant.job === id)!.id;

  const make = {
    lease: () =>
      idOf(
        maker.leases.create({
          ...BOOKING,
          reservations: [{ resources, prefer: 'name=first' }],
          renewWithin: '1h',
        }),
      ),
    hold: () => idOf(maker.leases.create({ ...BOOKING, holdFor: '1h' })),
    series: () => idOf(maker.series.create({ ...SERIES, holdFor: '1h' })),
    async entry() {
      await admin.projects.update('vision', { limits: [{ maxDuration: '30d', waivableBy: 'lead' }] });
      return idOf(maker.waitlist.create({ ...BOOKING, end: at(1000) }));
    },
    job,
    async reclaimedJob() {
      const where = `name=${await make.provider()}`;
      const id = await job({ where });
      await admin.leases.create({ ...oneHost(0, 1), reservations: [{ where }] });
      return id;
    },
    grant: async () => grantOf(await job({ where: 'name=first', command: ['train'] })),
    upload: () => idOf(maker.uploads.create({ data: btoa(fresh()) })),
    provider: () => nameOf(driver.providers.put(fresh(), { resources })),
    host: async () => (await call('POST', '/os-hosts', { name: await make.provider() })).body.host.id,
    floatingIp: async () =>
      (await call('POST', '/floatingips', { ...ADDRESS, floating_network_id: fresh() })).body.floatingip.id,
    window: () => idOf(admin.maintenance.create(WINDOW)),
    subscription: () => idOf(maker.subscriptions.create(WEBHOOK)),
    project: () => nameOf(admin.projects.put(fresh())),
    user: () => nameOf(admin.users.put(fresh())),
    token: () => idOf(maker.tokens.create({ name: PRIVATE })),
    feed: () => idOf(maker.feeds.create({ name: PRIVATE })),
    feedFile: async () => (await lead.feeds.create()).url!.split('/').at(-1)!,
    invite: () => idOf(lead.invites.create(INVITE)),
  };
  return { ...site, tokens, make };
}
