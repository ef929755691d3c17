import { describe, expect, it } from 'vitest';
import { parseReservation } from '../../../src/cli/flags/reserve.ts';
import { openCli } from '../harness.ts';

const GI = 2 ** 30;
const GPU_HOST = { resources: { cpu: 8, memory: '32Gi', gpu: 4 } };

describe('GPUs', () => {
  it('bring their share of what is not named', async () => {
    const cli = await openCli();
    await cli.hosts(4, GPU_HOST);
    const taken = async (flags: string) =>
      (await cli.json(`book -f 1h ${flags}`)).reservations[0].allocations[0].resources;
    expect(await taken('--gpus 2')).toEqual({ gpu: 2, cpu: 4, memory: 16 * GI });
    expect(await taken('-r gpu=1,cpu=1')).toEqual({ gpu: 1, cpu: 1, memory: 8 * GI });
    expect(await taken('--items gpu=3')).toEqual({ gpu: 1, cpu: 2, memory: 8 * GI });
    expect(await taken('--gpus 1 --exact')).toEqual({ gpu: 1 });
    expect((await cli.json('jobs submit --gpus 1')).allocations[0].resources).toEqual({
      gpu: 1,
      cpu: 2,
      memory: 8 * GI,
    });
  });

  it('are marked down and up one at a time, and a lease says which it lost', async () => {
    const cli = await openCli();
    await cli.hosts(1, GPU_HOST);
    await cli.text('book -f 1h --gpus 4 --name it');
    await cli.text('providers down h1 gpu=3');
    expect(await cli.text('providers down h1 1')).toBe('h1 is up, with gpu=3,1 down.');
    expect(await cli.text('providers up h1 1')).toBe('h1 is up, with gpu=3 down.');
    expect(await cli.text('leases show it')).toMatch(/degraded.*broken.*h1 has lost gpu 3\./s);
    expect((await cli.run('providers up h1 2')).code).toBe(2);
    expect(await cli.text('providers up h1 gpu=3')).toBe('h1 is up.');
    expect(await cli.json('leases show it')).toMatchObject({ degraded: false });
  });
});

describe('placement flags', () => {
  it('are set, shown, changed and unset', async () => {
    const cli = await openCli();
    await cli.text('users add ada');
    for (const name of ['a', 'b'])
      await cli.text(`providers add ${name} --cpus 8 --memory 32Gi --numa 0-1,4-5:16Gi --numa 2,3,6,7:16Gi`);
    await cli.text('providers add net --kind pool --items ip=203.0.113.[1-9] --attached-to cpu>=8');
    const printed = await cli.text(
      'book -s tomorrow -f 1h --name it --cpus 4 --memory 8Gi --numa --standby --assign-to ada -r "items ip=203.0.113.7"',
    );
    expect(printed).toMatch(/cell 0 0-1,4-5:8Gi +ada +standby/);
    expect(printed).toMatch(/net +ip=1 +ip=203.0.113.7/);
    const { reservations } = await cli.json(
      'leases edit it --reservation 1 --unset standby,assign-to --pinned',
    );
    expect(reservations[0]).toMatchObject({ numa: true, pinned: true, allocations: [{}] });
    expect(reservations[0]).not.toHaveProperty('assignTo');
    expect(await cli.json('providers edit net --attached-to "" --remove-resource ip')).toMatchObject({
      attachedTo: null,
      resources: {},
    });
    expect(await cli.json('providers edit a --remove-numa')).toMatchObject({ numa: [] });
  });

  it('tell how many copies were granted, and swap one', async () => {
    const cli = await openCli();
    await cli.hosts(2);
    expect(await cli.text('book -f 1h -n 5 --min-count 1 --name it')).toContain('2 of 5: h1, h2');
    expect((await cli.run('leases replace it h1')).err).toContain('No other provider can take its place');
    await cli.hosts(4);
    expect(await cli.text('leases replace it h1 --where name=h4')).toMatch(/h4, h2|h2, h4/);
  });

  it.each([
    ['4 hosts where gpu>=8 apart rack standby', { count: 4, where: 'gpu>=8', apart: 'rack', standby: true }],
    [
      '3 x cpu=2 min-count 2 numa prefer a=1, b avoid c',
      { count: 3, resources: { cpu: '2' }, minCount: 2, numa: true, prefer: 'a=1, b', avoid: 'c' },
    ],
    ['host where group = numa, pinned group standby', { where: 'group = numa, pinned', group: 'standby' }],
    ['host where a="x  apart y",b in (numa, apart )', { where: 'a="x  apart y",b in (numa, apart )' }],
    ['2 x gpu=1 exact assign-to ada, bo', { count: 2, resources: { gpu: '1' }, assignTo: ['ada', 'bo'] }],
    ['2 items ip=a,b together host', { count: 2, items: { ip: ['a', 'b'] }, together: 'host' }],
  ])('are read inside %j', (text, expected) => {
    expect(parseReservation(text)).toEqual(expected);
  });

  it.each([
    'host apart',
    'host standby yes',
    'host apart a apart b',
    'hosts items gpu=1',
    'gpu=1 exact proportional',
  ])('refuse %j', (text) => {
    expect(() => parseReservation(text)).toThrow();
  });
});

describe('maintenance', () => {
  it('is tried, planned, drawn and removed', async () => {
    const cli = await openCli();
    await cli.hosts(2);
    await cli.text('book -s 9am -f 2h --prefer name=h1 --name mover');
    await cli.text('book -s now -f 7h -w name=h1 --name stayer');
    const dry = await cli.run('maintenance add h1 -s 7am -e 1pm --name firmware --dry-run');
    expect(dry.out).toMatch(/would move 1 lease.*mover.*would degrade 1 lease.*stayer/s);
    expect((await cli.json('maintenance')).items).toEqual([]);
    await cli.text(dry.err.replace('To plan it: leasehold ', ''));
    expect(await cli.text('maintenance')).toMatch(/firmware +Mon 2027-03-01 07:00 +Mon 2027-03-01 13:00 +h1/);
    expect(await cli.text('maintenance show firmware')).toContain('lasts 6h');
    expect(await cli.text('calendar --providers --for 24h', { width: 60 })).toMatch(/h1 █{12}M{12}·/);
    expect(await cli.text('leases show stayer')).toContain(
      'h1 is under maintenance from Mon 2027-03-01 07:00',
    );
    await cli.text('maintenance remove firmware');
    expect(await cli.json('leases show stayer')).toMatchObject({ degraded: false });
  });
});
