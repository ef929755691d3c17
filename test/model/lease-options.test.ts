import { describe, expect, it } from 'vitest';
import { leaseOptionFields } from '../../src/model/lease-options.ts';
import { oneHost, openTestApp } from '../support/app.ts';
import { daily } from '../support/series.ts';

/** For each option, its default and another value. Write both as a reply shows them. */
const SAMPLES = {
  warnBefore: ['PT1H', 'PT10M'],
  lendIdle: [false, true],
  releaseIfIdle: [null, 'PT30M'],
  moveUp: [null, 'PT2H'],
};

const [defaults, others] = [0, 1].map((index) =>
  Object.fromEntries(Object.entries(SAMPLES).map(([name, values]) => [name, values[index]])),
);

describe('the options of a lease', () => {
  it('each have a sample here', () => {
    expect(Object.keys(SAMPLES).sort()).toEqual(Object.keys(leaseOptionFields).sort());
  });

  it('take their defaults, change one at a time, and are read back from the database', async () => {
    const { admin, hosts } = await openTestApp();
    await hosts(1);
    const lease = await admin.leases.create(oneHost(1, 2));
    expect(lease).toMatchObject(defaults);
    const expected = { ...defaults };
    for (const [name, value] of Object.entries(others)) {
      expected[name] = value;
      expect(await admin.leases.update(lease.id, { [name]: value })).toMatchObject(expected);
    }
    // A finished lease is no longer in memory.
    await admin.leases.delete(lease.id);
    expect(await admin.leases.get(lease.id)).toMatchObject(others);
  });

  it('reach every lease of a series, when it is booked and when it is edited', async () => {
    const { admin, hosts } = await openTestApp();
    await hosts(1);
    const [first, then] = [others, defaults].map(({ moveUp: _, ...options }) => options);
    const { id, leases } = await admin.series.create(daily(first));
    expect(leases).toMatchObject([first, first, first]);
    expect((await admin.series.update(id, then)).leases).toMatchObject([defaults, defaults, defaults]);
  });
});
