import { describe, expect, it } from 'vitest';
import { parseReservation } from '../../../src/cli/flags/reserve.ts';
import { openCli } from '../harness.ts';

describe('book', () => {
  it('reads times in the person’s zone, and prints the zone back', async () => {
    const cli = await openCli();
    await cli.hosts(3);
    const printed = await cli.text('book -n 2 --start "tomorrow 9:00" --end 5pm --name pretrain');
    expect(printed).toContain('Start  Tue 2027-03-02 09:00 Europe/Paris (in 1d8h)');
    expect(printed).toContain('End    Tue 2027-03-02 17:00 Europe/Paris (lasts 8h)');
    expect(printed).toMatch(/2 hosts +h\d, h\d/);
    expect(await cli.text('leases --time-zone Asia/Tokyo')).toMatch(
      /START \(Asia\/Tokyo\).*\n.*Tue 2027-03-02 17:00/,
    );
  });

  it('books a mixed bag from plain flags and --reserve', async () => {
    const cli = await openCli();
    await cli.hosts(3, { labels: { model: 'A100' } });
    await cli.admin.providers.put('scratch', { kind: 'pool', resources: { storage: '1Ti' } });
    const lease = await cli.json(
      'book -n 2 --cpus 2 --memory 4Gi -r "1 host where model=A100" -r storage=1Gi -f 1h -l run=007 -l __proto__=7',
    );
    expect(lease.reservations).toMatchObject([
      { count: 2, resources: { cpu: 2, memory: 2 ** 32 } },
      { count: 1, where: 'model=A100' },
      { allocations: [{ provider: 'scratch' }] },
    ]);
    expect(Object.fromEntries(Object.entries(lease.labels))).toEqual(
      JSON.parse('{"run":"007","__proto__":7}'),
    );
  });

  it('holds until confirmed, and says how to confirm', async () => {
    const cli = await openCli();
    await cli.hosts(1);
    const { err } = await cli.run('book -s tomorrow -f 1h --hold 5m');
    expect(await cli.json(err.replace('To keep it: leasehold ', ''))).toMatchObject({ status: 'pending' });
  });

  it('books until released, and renews', async () => {
    const cli = await openCli();
    await cli.hosts(1);
    expect(await cli.json('book --until-released --renew-within 10m --name nb')).toMatchObject({ end: null });
    await cli.advance(300);
    expect(await cli.json('leases renew nb')).toMatchObject({ renewBy: '2027-03-01T00:15:00Z' });
  });

  it.each([
    ['book', 2, /with --for .* or --end/],
    ['book -f 1h -e 5pm', 2, /--end.*cannot be used with.*--for/],
    ['book -f soon', 2, /--for: "soon" is not a duration/],
    ['book -f 1h --memory 64', 2, /--memory: 64 would be read as bytes/],
    ['book -f 1h --gpus 0', 2, /--gpus: it asks for nothing/],
    ['book -f 1h -n 1 -n 2', 2, /--count: it is given twice/],
    ['book -f 1h --cpus 1 --resource cpu=2', 2, /"cpu" is given twice/],
    ['book -f 1h -w "a in"', 2, /--where: expected "\("/],
    ['book -f 1h -r host -r cpu=0', 2, /reservation 2, resources: it asks for nothing/],
    ['book -f 1h --hold 3d', 2, /--hold: it may be at most 1d/],
    ['book -f 1h -s "yesterday 9am"', 2, /--start: Sun 2027-02-28 09:00 Europe\/Paris is in the past/],
    ['book -f 1h --time-zone Paris', 2, /--time-zone: "Paris" is not a time zone/],
    ['book --until-released', 2, /needs --renew-within/],
    ['book -f 1h -s 9am --not-after 5pm', 2, /bound a search for a start/],
    ['book -s earliest -e 5pm', 2, /--end: .* Give --for/],
    ['book -f 1h --standby -r host', 2, /Write them inside it/],
    ['book -f 1h --min-count 2', 2, /--min-count: it is above count/],
    ['book -f 1h -n 2', 5, /room for 1.*leasehold providers/s],
  ])('refuses `%s` with exit code %i, and books nothing', async (line, code, message) => {
    const cli = await openCli();
    await cli.hosts(1);
    expect(await cli.run(line)).toEqual({ code, out: '', err: expect.stringMatching(message) });
    expect((await cli.admin.leases.list()).items).toEqual([]);
  });
});

describe('--reserve', () => {
  it.each([
    ['host', {}],
    ['2 x hosts', { count: 2 }],
    ['2 Hosts where rack in (r1,r2),vram>=40', { count: 2, where: 'rack in (r1,r2),vram>=40' }],
    ['4x cpu=8 memory=32 GB', { count: 4, resources: { cpu: '8', memory: '32 GB' } }],
    ['4 xpu=1, cpu=2', { count: 4, resources: { xpu: '1', cpu: '2' } }],
  ])('reads %j', (text, expected) => {
    expect(parseReservation(text)).toEqual(expected);
  });

  it.each(['', '2', '2 gpus', '0 hosts', 'cpu=', 'cpu=1,gpu', 'hosts where'])('refuses %j', (text) => {
    expect(() => parseReservation(text)).toThrow();
  });
});
