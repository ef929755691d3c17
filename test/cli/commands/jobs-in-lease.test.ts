import { expect, it } from 'vitest';
import { openCli } from '../harness.ts';

it('lends an idle lease, runs a job inside it, and releases it', async () => {
  const cli = await openCli();
  await cli.hosts(1);
  expect(await cli.text('book --start now --for 8h --name lab --lend-idle --release-if-idle 2h')).toMatch(
    /If it stays idle +released Mon 2027-03-01 03:00/,
  );
  expect(await cli.text('jobs submit --name guest')).toMatch(/It is running/);
  expect(await cli.text('leases edit lab --no-lend-idle')).toMatch(/Guests leave by .*\(in 2m\)/);
  expect(await cli.text('jobs submit --lease lab --name own')).toMatch(/borrowed its lease must leave first/);
  await cli.advance(120);
  expect(await cli.text('jobs show own')).toMatch(/Safe until +Mon 2027-03-01 09:00/);
  expect(await cli.json('leases edit lab --no-release-if-idle')).toMatchObject({ releaseIfIdle: null });
  const { id } = await cli.json('leases edit lab --release-if-idle 10m');
  await cli.text('jobs finish own');
  await cli.advance(300);
  await cli.advance(300);
  expect(await cli.run(`jobs submit --lease ${id}`)).toMatchObject({
    err: expect.stringMatching(/This lease is ended, so it cannot be given a job/),
  });
});
