import { expect, test } from 'vitest';
import { openCli } from '../harness.ts';

test('a lease is booked for someone, listed by person, transferred, and ended with a grace', async () => {
  const { text, json, hosts, person } = await openCli();
  await hosts(2);
  for (const name of ['ada', 'ben']) await person(name, { red: 'member' });
  await text('book --user ada --start now --for 5h --name thesis');
  await text('book --user ben --start now --for 5h --name other');
  expect(await text('leases list --user ada')).toMatch(/USER.*\n.*thesis +red +ada [^\n]*$/);
  expect((await json('leases edit thesis --user ben --reason swap')).user).toBe('ben');
  expect(await text('leases cancel thesis --grace 10m --reason cooling --yes')).toMatch(/ends .*10m/);
  expect(await text('events')).toMatch(/reason: "swap".*reason: "cooling"/s);
});

test("the site's limits are added with dates, shown for a project, and removed", async () => {
  const { text, run } = await openCli();
  await text('projects add red');
  expect(await text('limits add --site --concurrent gpu=4 --from 2027-05-01 --until 2027-05-15')).toMatch(
    /4 gpu at once +from .*2027-05-01.*until .*2027-05-15/,
  );
  expect(await text('limits show red')).toContain('site 1');
  expect((await run('limits add --max-duration 1d')).err).toContain('--site');
  expect(await text('limits remove --site 1 --yes')).toBe('The site has no limits.');
});
