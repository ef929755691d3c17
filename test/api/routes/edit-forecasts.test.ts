import { expect, test } from 'vitest';
import { at, oneHost, openTestApp } from '../../support/app.ts';

test.each([
  ['a move across its own time', 2, { start: at(3), end: at(5) }, true],
  ['a move onto another lease', 2, { start: at(5), end: at(7) }, false],
  ['an extension up to the next lease', 0, { end: at(6) }, true],
  ['an extension into the next lease', 0, { end: at(7) }, false],
  ['an earlier end', 0, { end: at(1) }, true],
])('the forecast of %s changes nothing, and agrees with the edit', async (_, start, patch, fits) => {
  const { hosts, program } = await openTestApp();
  await hosts(1);
  const [vision, speech] = [await program('vision'), await program('speech')];
  const lease = await vision.leases.create(oneHost(start, 4));
  await speech.leases.create(oneHost(6, 8));
  const forecast = await vision.leases.forecast(lease.id, patch);
  expect(forecast).toMatchObject({ fits, ...patch, reservations: [{ possible: fits ? 1 : 0 }] });
  expect(await vision.leases.get(lease.id)).toEqual(lease);
  expect((await vision.send('PATCH', `/leases/${lease.id}`, patch)).status).toBe(fits ? 200 : 409);
});

test.each([
  [{ start: at(1) }, 'it keeps its start'],
  [{ end: 'now' }, 'can always end now'],
])('the forecast of %o for a started lease is refused', async (patch, cause) => {
  const { admin, hosts, advance } = await openTestApp();
  await hosts(1);
  const { id } = await admin.leases.create(oneHost(0, 4));
  await advance(60);
  await expect(admin.leases.forecast(id, patch)).rejects.toThrow(cause);
});
