import { expect, test } from 'vitest';
import { openCli } from '../harness.ts';

async function openPricedCli() {
  const cli = await openCli();
  await cli.hosts(1, { resources: { gpu: 8, memory: '64Gi' }, labels: { model: 'H100' } });
  await cli.text('rates set gpu 1 --currency EUR');
  await cli.text('rates set gpu 3 --where model=H100 --borrowed 0.5');
  return cli;
}

test('a rate for some providers goes before the general one, and memory is priced by the GiB', async () => {
  const { text, run, json } = await openPricedCli();
  await text('rates set memory 0.004');
  await text('rates set gpu 2.5 --where model=H100');
  expect((await text('rates')).split('\n').slice(1)).toEqual([
    'gpu     model=H100     2.5       0.5  EUR per gpu-hour',
    'gpu     -                1         1  EUR per gpu-hour',
    'memory  -            0.004     0.004  EUR per GiB-hour',
  ]);
  expect(await text('forecast --for 10h')).toMatch(/Cost +202\.56 EUR, at 20\.26 EUR an hour/);
  expect((await run('rates set gpu 2,50')).err).toContain('with a point');
  expect((await run('rates remove gpu --where model=T4')).err).toContain('no rate for gpu where model=T4');
  expect((await json('rates remove gpu')).items).toHaveLength(2);
  await text('rates clear');
  expect((await run('rates set gpu 1')).err).toContain('--currency');
});

test('a statement is split by model and label, as a table and as CSV', async () => {
  const { text } = await openPricedCli();
  expect(await text('book --gpus 2 --for 10h --label grant=g1')).toMatch(/Cost +60\.00 EUR/);
  const statement = 'usage --month this --class gpu --provider-label model --label grant';
  expect(await text(statement)).toMatch(
    /MODEL +GRANT.*COST \(EUR\)\nadmin +H100 +g1 +gpu +20 .* 60\.00\n\nIn all: 60\.00 EUR/,
  );
  expect(await text(`${statement} --csv`)).toBe(
    'project,class,leased,used,idle,borrowed,cost,providerLabel,label\nadmin,gpu,20,0,0,0,60,H100,g1',
  );
});

test('the audit says what changed, and the demand what was refused', async () => {
  const { text, run, person, admin } = await openPricedCli();
  await person('ada', { red: 'member' });
  await admin.users.update('ada', { admin: true });
  expect(await text('audit users ada')).toMatch(/users +ada +created\n.*users +ada +admin: false → true$/);
  expect(await text('audit rates --last 1')).toMatch(/CHANGE\n.*rates +site +items: [^\n]*$/);
  expect((await run('audit user')).err).toContain('users');
  await text('book --for 10h');
  await run('book --count 1 --where model=H100 --start now --for 2h');
  expect(await text('demand')).toMatch(/hosts +model=H100 +1 +1 +1 +0 +2 +10h +10h/);
  expect(await text('demand --requests')).toMatch(/1 host where model=H100 .* 2h +refused +10h/);
});
