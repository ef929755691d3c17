import { expect, it } from 'vitest';
import { openCli } from '../harness.ts';

async function starting() {
  const cli = await openCli();
  await cli.text('providers add h1 --cpus 8 --driver lab --confirm-within 30s --label runs=command');
  await cli.text('book --start now --for 2h --name talk');
  const [{ id }] = (await cli.json('grants lab')).items;
  return { ...cli, report: (body) => cli.admin.grants('lab').report(id, body) };
}

it('says which driver a lease waits for, at its start and at its end', async () => {
  const { text, report } = await starting();
  expect(await text('leases show talk')).toMatch(/waits for the driver lab to report .* set up on h1/);
  await report({ state: 'present', busy: true });
  expect(await text('grants lab')).toMatch(/h1 +lease \w+ +admin +the host +present +present, busy/);
  await text('leases cancel talk');
  expect(await text('leases show talk')).toContain('its holder is gone on h1');
});

it('shows what a driver could not do', async () => {
  const { text, report } = await starting();
  await report({ state: 'failed', message: 'no such account' });
  expect(await text('leases show talk')).toMatch(/Failed on +h1: no such account/);
});

it('names the driver that does not answer, until it is taken off', async () => {
  const { text, json, advance } = await starting();
  await advance(31);
  expect(await text('providers')).toMatch(/h1 +host +unreachable +8 +lab/);
  expect(await text('calendar --providers')).toContain('Unreachable until the driver lab answers: h1.');
  expect(await json('providers edit h1 --driver ""')).toMatchObject({ driver: null, status: 'up' });
});

it('runs a command inside a lease, and lists the jobs of that lease alone', async () => {
  const { text, json, report } = await starting();
  await report({ state: 'present' });
  await text('run --detach --lease talk --name in -- train');
  await text('jobs submit --name out');
  expect((await json('jobs list --lease talk')).items).toMatchObject([{ name: 'in', status: 'running' }]);
});
