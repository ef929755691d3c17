import { describe, expect, it } from 'vitest';
import { at, oneHost } from '../../support/app.ts';
import { openCli } from '../harness.ts';

async function withLease(hours: [number, number] = [8, 10]) {
  const cli = await openCli();
  await cli.hosts(3);
  return { ...cli, lease: await cli.admin.leases.create({ ...oneHost(...hours), name: 'run' }) };
}

describe('naming a lease', () => {
  it('takes its id, the start of its id, or its name', async () => {
    const { json, lease } = await withLease();
    for (const key of [lease.id, lease.id.slice(0, 4).toUpperCase(), 'run']) {
      expect(await json(`leases show ${key}`)).toEqual(lease);
    }
  });

  it('lists the matches of an ambiguous name, and touches none', async () => {
    const { admin, run, lease } = await withLease();
    const twin = await admin.leases.create({ ...oneHost(8, 10), name: 'run' });
    const { code, err } = await run('leases cancel run');
    expect(code).toBe(2);
    for (const { id } of [lease, twin]) expect(err).toContain(id);
    expect((await admin.leases.list({ status: 'pending' })).items).toHaveLength(2);
  });

  it('prefers an unfinished lease to namesakes that are over', async () => {
    const { admin, json, lease } = await withLease();
    await admin.leases.delete(lease.id);
    expect(await json('leases show run')).toMatchObject({ id: lease.id });
    const next = await admin.leases.create({ ...oneHost(8, 10), name: 'run' });
    expect(await json('leases show run')).toMatchObject({ id: next.id });
  });

  it('does not guess from an empty or very short key', async () => {
    const { run, lease } = await withLease();
    expect(await run('leases cancel ""')).toMatchObject({ code: 2 });
    expect(await run(`leases cancel ${lease.id.slice(0, 2)}`)).toMatchObject({ code: 4 });
  });
});

describe('leases', () => {
  it.each([
    ['extend run --by 90m', { start: at(8), end: at(11.5) }],
    ['extend run --until 6pm', { end: at(17) }],
    ['edit run --start "tomorrow 9:00"', { start: at(32), end: at(34) }],
    ['edit run --for 1h', { start: at(8), end: at(9) }],
    ['edit run --end noon --warn-before 5m', { end: at(11), warnBefore: 'PT5M' }],
    ['edit run --name "" --label a=1', { name: null, labels: { a: 1 } }],
    ['edit run --count 2', { reservations: [{ count: 2 }] }],
    ['edit run --cpus 2 -r host', { reservations: [{ resources: { cpu: 2 } }, { count: 1 }] }],
    ['cancel run', { status: 'cancelled' }],
  ])('%s', async (line, expected) => {
    const { json } = await withLease();
    expect(await json(`leases ${line}`)).toMatchObject(expected);
  });

  it.each([
    ['extend run', /--by/],
    ['extend run --until "today 10:00"', /already lasts until Mon 2027-03-01 11:00/],
    ['edit run', /Say what to change/],
    ['edit run --until-released', /without --renew-within/],
    ['edit run --reservation 2 --count 2', /has 1 reservation/],
    ['shwo run', /"shwo" is not a command of "leases"/],
  ])('refuses `%s`', async (line, message) => {
    const { run } = await withLease();
    expect(await run(`leases ${line}`)).toMatchObject({ code: 2, err: expect.stringMatching(message) });
  });

  it('changes the chosen one of several reservations', async () => {
    const { json, run } = await withLease();
    await json('leases edit run -r cpu=1');
    expect(await run('leases edit run --whole')).toMatchObject({ code: 2 });
    const { reservations } = await json('leases edit run --reservation 2 --whole');
    expect(reservations[1].allocations[0].resources.cpu).toBe(8);
  });

  it('asks a person before ending an active lease', async () => {
    const { run, json, text } = await withLease([0, 2]);
    expect(await run('leases cancel run', { interactive: true, input: '' })).toMatchObject({ code: 6 });
    expect(await json('leases show run')).toMatchObject({ status: 'active' });
    expect(await text('leases cancel run', { interactive: true, input: 'y' })).toMatch(/is now ended/);
  });

  it('lists those that are over only when asked', async () => {
    const { json, run } = await withLease();
    await json('leases cancel run');
    expect(await run('leases')).toEqual({ code: 0, out: '', err: expect.stringContaining('--all') });
    expect((await json('leases --all')).items).toHaveLength(1);
    expect((await json('leases --status cancelled --from tomorrow')).items).toEqual([]);
  });

  it('prints a name as text, whatever is in it', async () => {
    const { text, lease } = await withLease();
    const outputs = [await text(['leases', 'edit', 'run', '--name', 'a\u001b[2Jb'])];
    for (const line of ['leases', `leases show ${lease.id}`, 'events']) outputs.push(await text(line));
    for (const output of outputs) expect(output).toContain('a\\u001b[2Jb');
  });
});
