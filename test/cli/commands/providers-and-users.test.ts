import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { APP_URL } from '../../support/app.ts';
import { publicKey } from '../../support/ssh-keys.ts';
import { openCli } from '../harness.ts';

describe('providers', () => {
  it('adds, changes and removes one, and never replaces it by accident', async () => {
    const { json, run } = await openCli();
    await json('providers add g1 --cpus 64 --gpus 8 -l model=A100 -l rack=r1 --cleaning-time 5m');
    expect(await run('providers add g1')).toMatchObject({
      code: 6,
      err: expect.stringContaining('--replace'),
    });
    const changed = await json(
      'providers edit g1 --status draining --remove-label rack --remove-resource gpu',
    );
    expect(changed).toMatchObject({ status: 'draining', cleaningTime: 'PT5M' });
    expect([changed.resources, changed.labels]).toEqual([{ cpu: 64 }, { model: 'A100' }]);
    expect((await json('providers add g1 --replace --cpus 1')).labels).toEqual({});
    await json('providers remove g1');
    expect(await run('providers show g1')).toMatchObject({ code: 4 });
  });

  it('lists every page, with totals', async () => {
    const cli = await openCli();
    await cli.hosts(1001);
    const { out, err } = await cli.run('providers');
    expect(out.split('\n')).toHaveLength(1002);
    expect(err).toBe('1,001 hosts: 8,008 cpu, 31.28Ti memory');
  });
});

describe('people', () => {
  it('gives a person a project, a role and a token that works until revoked', async () => {
    const { json, text, run } = await openCli();
    await text('projects add vision');
    await text('users add ada --project vision=lead --email ada@example.org');
    const token = await text('tokens create --user ada --name laptop --expires 90d');
    const env = { LEASEHOLD_URL: APP_URL, LEASEHOLD_TOKEN: token };
    expect(await text('whoami', { env })).toBe(`ada (lead of vision) at ${APP_URL}`);
    expect(await text('projects show vision', { env })).toContain('ada (lead)');
    expect(await run('projects add other', { env })).toMatchObject({ code: 3 });
    expect(await json('tokens show laptop')).toMatchObject({ expires: '2027-05-30T00:00:00Z' });
    expect(await text('tokens')).not.toContain(token);
    await text('tokens revoke laptop');
    expect(await run('whoami', { env })).toMatchObject({ code: 3 });
  });

  it('shows a project to its program', async () => {
    const { text } = await openCli();
    await text('projects add vision');
    const token = await text('tokens create --project vision --expires "friday 9am"');
    const env = { LEASEHOLD_URL: APP_URL, LEASEHOLD_TOKEN: token };
    expect(await text('projects show vision', { env })).toContain('vision');
  });

  it('changes only what is named, and removes', async () => {
    const { json, run } = await openCli();
    await json('projects add vision');
    await json('users add ada -p vision --admin --email ada@example.org --login ada');
    expect(await run('users add ada')).toMatchObject({ code: 6 });
    expect(await json('users edit ada --email "" --disable')).toMatchObject({
      admin: true,
      email: null,
      login: 'ada',
      disabled: true,
      projects: { vision: 'member' },
    });
    const plain = await json('users edit ada --enable --no-admin --remove-project vision');
    expect([plain.admin, plain.disabled, plain.projects]).toEqual([false, false, {}]);
    await json('users remove ada');
    await json('projects remove vision');
    expect([await json('users'), await json('projects')]).toEqual([
      { items: [] },
      { items: [{ name: 'admin', limits: [], login: null, email: null, version: 1 }] },
    ]);
  });

  it('reads public keys from a file as Windows saves it, and refuses a private one', async () => {
    const { json, run, home } = await openCli();
    const file = join(home, 'keys');
    writeFileSync(file, `\ufeff${publicKey('a')} one\r\n\r\n# old\r\n${publicKey('b')} two\r\n`);
    await json(`users add ada --ssh-key ${file}`);
    expect((await json('users edit ada --remove-ssh-key one')).sshKeys).toEqual([`${publicKey('b')} two`]);
    writeFileSync(file, `\ufeff${publicKey('c')} Zoë\r\n`, 'utf16le');
    expect((await json(`users edit ada --ssh-key ${file}`)).sshKeys).toContain(`${publicKey('c')} Zoë`);
    writeFileSync(file, '-----BEGIN OPENSSH PRIVATE KEY-----\n');
    expect(await run(`users edit ada --ssh-key ${file}`)).toMatchObject({
      code: 2,
      err: expect.stringContaining('.pub'),
    });
  });
});

it('edits a range or a selection of providers, all or none', async () => {
  const { run, text, hosts, admin } = await openCli();
  await hosts(4);
  const racked = async (where) => (await admin.providers.list({ where })).items.map(({ name }) => name);
  expect(await run('providers edit h[3-5] --label rack=r1')).toMatchObject({ code: 4 });
  expect(await racked('rack=r1')).toEqual([]);
  expect(await text('providers edit h[1-3] --label rack=r1')).toContain('Changed 3 providers');
  await text('providers edit h[2-4] --where rack=r1 --label rack=r2');
  expect(await racked('rack=r2')).toEqual(['h2', 'h3']);
  expect(await run('providers edit --label rack=r3')).toMatchObject({ code: 2 });
  expect(await run('providers edit --where rack=r9 --label rack=r3')).toMatchObject({ code: 4 });
});
