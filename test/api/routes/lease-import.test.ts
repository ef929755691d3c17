import { describe, expect, it } from 'vitest';
import { at, oneHost, openTestApp } from '../../support/app.ts';

const ID = '6ee55c78-ac52-41a6-99af-2d2d73bcc466';
const OTHER_ID = '7ee55c78-ac52-41a6-99af-2d2d73bcc466';

const on = (providers: string[], id = ID) => ({
  id,
  start: at(1),
  end: at(5),
  reservations: [{ count: providers.length, providers, pinned: true }],
});

async function openSite() {
  const site = await openTestApp();
  await site.hosts(3);
  return site;
}

describe('importing a lease', () => {
  it('keeps its id and its hosts, past any limit', async () => {
    const { admin } = await openSite();
    await admin.projects.put('lab', { limits: [{ maxDuration: '1h' }] });
    await admin.leases.import({ ...on(['h3', 'h2']), project: 'lab' });
    expect(await admin.leases.get(ID)).toMatchObject({
      project: 'lab',
      reservations: [{ allocations: [{ provider: 'h3' }, { provider: 'h2' }] }],
    });
  });

  it('is refused where a host is taken, although another is free', async () => {
    const { admin } = await openSite();
    await admin.leases.import(on(['h1']));
    await expect(admin.leases.import(on(['h1'], OTHER_ID))).rejects.toMatchObject({ code: 'no-capacity' });
    await expect(admin.leases.import(on(['h2', 'h2'], OTHER_ID))).rejects.toMatchObject({
      code: 'no-capacity',
    });
  });

  it('moves a pending lease out of its way', async () => {
    const { admin } = await openSite();
    const { id, reservations } = await admin.leases.create(oneHost(1, 5));
    const host = reservations[0]!.allocations[0]!.provider;
    await admin.leases.import(on([host]));
    expect((await admin.leases.get(id)).reservations[0]!.allocations[0]!.provider).not.toBe(host);
  });

  it('is degraded on a host that is down', async () => {
    const { admin } = await openSite();
    await admin.providers.putMany(
      ['h1', 'h2', 'h3'].map((name) => ({ name, status: 'down', resources: { cpu: 8 } })),
    );
    expect(await admin.leases.import(on(['h1']))).toMatchObject({ degraded: true });
  });

  it('never reuses an id, even of a finished lease', async () => {
    const { admin } = await openSite();
    await admin.leases.import(on(['h1']));
    await admin.leases.delete(ID);
    await expect(admin.leases.import(on(['h2']))).rejects.toMatchObject({ code: 'conflict' });
  });

  it('is for administrators, with one known provider for each copy', async () => {
    const { admin, program } = await openSite();
    await expect((await program('lab', 'lead')).leases.import(on(['h1']))).rejects.toMatchObject({
      code: 'forbidden',
    });
    await expect(admin.leases.import(on(['h9']))).rejects.toThrow('there is no provider "h9"');
    const short = { ...on([]), reservations: [{ count: 2, providers: ['h1'] }] };
    await expect(admin.leases.import(short)).rejects.toThrow('one provider for each of the 2 copies');
  });
});
