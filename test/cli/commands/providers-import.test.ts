import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { expect, test } from 'vitest';
import { buildProgram, runProgram } from '../../../src/cli/program.ts';
import { processTerminal } from '../../../src/terminal/terminal.ts';
import { ADMIN_TOKEN, APP_URL, oneHost, openTestApp } from '../../support/app.ts';
import { scratchFolder } from '../../support/scratch.ts';

const HOSTS = 'Host;Cores;RAM (GiB);Rack\nn[1-2];8;31,5;r1\n';
const terminal = processTerminal();

/** Runs `leasehold providers …` with this standard input, logged in to `app` if there is one. */
async function providers(app, input, ...args) {
  const [out, err] = [[], []];
  const login = app && { LEASEHOLD_URL: APP_URL, LEASEHOLD_TOKEN: ADMIN_TOKEN };
  const program = buildProgram({
    ...terminal,
    out: (line) => out.push(line),
    err: (line) => err.push(line),
    env: { HOME: scratchFolder(), ...login },
    inputBytes: () => Readable.from([Buffer.from(input)]),
    fetch: app?.request,
  });
  const code = await runProgram(program, ['providers', ...args]);
  return { code, out: out.join('\n'), err: err.join('\n') };
}

test('an import shows its reading, and a second keeps what was set by hand', async () => {
  const { app, admin } = await openTestApp();
  const file = join(scratchFolder(), 'hosts.csv');
  writeFileSync(file, HOSTS, 'utf16le');
  const { out } = await providers(app, '', 'import', file);
  expect(out).toMatch(/RAM \(GiB\) +memory in GiB +31,5/);
  expect(out).toContain('2 hosts: 16 cpu, 63Gi memory\nCreated 2 providers: n1, n2');

  await admin.providers.update('n1', { status: 'draining', cleaningTime: '5m', labels: { fan: 'loud' } });
  const preview = await providers(app, 'name,cpu\nn1,16', 'import', '-', '--dry-run');
  expect(preview.out).toContain('Would change 1 provider:\n  n1: cpu 8 → 16');
  expect((await admin.providers.get('n1')).resources.cpu).toBe(8);

  await providers(app, 'name,cpu\nn1,16', 'import', '-');
  expect(await admin.providers.get('n1')).toMatchObject({
    status: 'draining',
    cleaningTime: 'PT5M',
    resources: { cpu: 16, memory: 31.5 * 2 ** 30 },
    labels: { rack: 'r1', fan: 'loud' },
  });

  const listing = await providers(app, '', 'list', '--json');
  const again = await providers(app, listing.out, 'import', '-', '--json');
  expect(JSON.parse(again.out).plan).toEqual({
    respelled: [],
    created: [],
    changed: [],
    unchanged: ['n1', 'n2'],
    unlisted: [],
  });
});

test('nothing is imported when the file or the server refuses a row', async () => {
  const { app, admin, hosts } = await openTestApp();
  await hosts(1);
  await admin.leases.create(oneHost(1, 2));
  expect(await providers(app, 'name,cpu\nnew,8\nbad,x', 'import', '-')).toMatchObject({ code: 2 });
  expect(await providers(app, 'name,kind\nnew,host\nh1,pool', 'import', '-')).toMatchObject({
    code: 6,
    err: expect.stringContaining('h1 is in use'),
  });
  expect((await admin.providers.list()).items.map(({ name }) => name)).toEqual(['h1']);
});

test('a drained host that its driver has marked down is still drained after an import', async () => {
  const { app, admin, hosts, withToken } = await openTestApp();
  await hosts(1, { driver: 'lab', status: 'draining' });
  const lab = withToken((await admin.tokens.create({ role: 'driver', driver: 'lab' })).token);
  await lab.providers.update('h1', { status: 'down' });
  await providers(app, 'name,rack\nh1,r2', 'import', '-');
  expect(await lab.providers.update('h1', { status: 'up' })).toMatchObject({
    status: 'draining',
    labels: { rack: 'r2' },
  });
});

test.each([
  ['changed', 'h1', (admin) => admin.providers.update('h1', { status: 'draining' })],
  ['removed', 'h1', (admin) => admin.providers.delete('h1')],
  ['added', 'h2', (admin) => admin.providers.put('h2', { resources: { gpu: 1 } })],
])('a provider that is %s during an import is not written over', async (change, name, interfere) => {
  const { app, admin, hosts } = await openTestApp();
  await hosts(1);
  let meanwhile = {};
  async function request(url, init) {
    if (init.method === 'PUT') meanwhile = await interfere(admin).then(() => admin.providers.list());
    return app.request(url, init);
  }
  expect(await providers({ request }, 'name,cpu\nh[1-3],16', 'import', '-')).toMatchObject({
    code: 6,
    err: expect.stringContaining(`${name} was ${change} meanwhile`),
  });
  expect(await admin.providers.list()).toEqual(meanwhile);
});

test('a dry run needs no server, and takes the flags that a refusal suggests', async () => {
  const file = "name;Bob's note;Total RAM\nn1;x;1,024";
  const dryRun = (...flags) => providers(null, file, 'import', '-', '--dry-run', ...flags);
  expect((await dryRun()).err).toMatch(/row 2, column "Total RAM".*--decimal point or --decimal comma/s);
  expect((await dryRun('--decimal', 'point')).err).toContain("--map 'Total RAM=memory:GiB'");
  const unit = ['--map', 'Total RAM=memory:GiB'];
  const { out } = await dryRun(...unit, '--decimal', 'point', '--ignore', "bob's note", '--json');
  expect(JSON.parse(out)).toMatchObject({ plan: null, totals: { hosts: 1, resources: { memory: 2 ** 40 } } });
  expect(JSON.parse(out).items[0].labels).toEqual({});
});

test('a missing file is named', async () => {
  expect(await providers(null, '', 'import', 'nowhere.csv')).toMatchObject({
    code: 2,
    err: 'error: Cannot read nowhere.csv: there is no such file; check the path',
  });
});

test('an import that shrinks hosts names the leases that it moves or degrades', async () => {
  const { app, admin } = await openTestApp();
  await providers(app, 'name,memory\nn[1-3],512Gi', 'import', '-');
  const whole = { ...oneHost(1, 2), reservations: [{ resources: { memory: '512Gi' }, where: 'name=n1' }] };
  const { id } = await admin.leases.create({ ...whole, name: 'big' });
  const shrunk = 'name,memory\nN1,503Gi';
  const { out } = await providers(app, shrunk, 'import', '-', '--dry-run');
  expect(out).toContain('N1 is taken for n1');
  expect(out).toMatch(/Would affect 1 lease and 0 jobs:\n {2}lease .*big.* of admin: degraded/);
  expect((await admin.leases.get(id)).degraded).toBe(false);
  const { affected } = JSON.parse((await providers(app, shrunk, 'import', '-', '--json')).out);
  expect(affected.leases).toMatchObject([{ id, effect: 'degraded' }]);
  expect((await admin.leases.get(id)).degraded).toBe(true);
});

test('the summary has the warnings, and the hosts that are not up', async () => {
  const { out } = await providers(null, 'name,state,Threads\nn1,down,64', 'import', '-', '--dry-run');
  expect(out).toMatch(
    /Warning: column "Threads": .*\(--map Threads=cpu\)\n\n1 host: no resources\n1 down: n1/,
  );
});
