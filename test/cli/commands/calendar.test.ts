import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { chart } from '../../../src/cli/calendar/overview.ts';
import { Clock } from '../../../src/terminal/clock.ts';
import { START } from '../../support/ledger.ts';
import { openCli } from '../harness.ts';

describe('calendar', () => {
  it('draws free hosts over time, above the exact amounts', async () => {
    const cli = await openCli();
    await cli.hosts(3);
    await cli.text('book -n 2 -s "tomorrow 6:00" -f 12h');
    expect(await cli.text('calendar --from tomorrow --for 2d', { width: 56 })).toMatchInlineSnapshot(`
      "Free hosts, out of 3
      From Tue 2027-03-02 00:00 to Thu 2027-03-04 00:00 Europe/Paris

      3 ┤██████            ██████████████████████████████
      2 ┤██████            ██████████████████████████████
      1 ┤████████████████████████████████████████████████
      0 └┬───────┬───────┬───────┬───────┬───────┬───────
         Tue 2   08:00   16:00   Wed 3   08:00   16:00

      A column is the least free in 1h.

      FREE FROM             HOSTS  CPU  MEMORY
      Tue 2027-03-02 00:00      3   24    96Gi
      Tue 2027-03-02 06:00      1    8    32Gi
      Tue 2027-03-02 18:00      3   24    96Gi"
    `);
  });

  it('draws a line for each provider', async () => {
    const cli = await openCli();
    await cli.hosts(4);
    await cli.text('book -w name=h1 -s 6am -f 6h');
    await cli.text('book -w name=h2 --cpus 2 -s noon -f 3h');
    await cli.text('jobs submit -w name=h1');
    await cli.text('providers edit h4 --status down');
    expect(await cli.text('calendar --providers --for 24h', { width: 60 })).toMatchInlineSnapshot(`
      "From now to Tue 2027-03-02 01:00 Europe/Paris

               04:00   08:00   12:00   16:00   20:00
         ──────┴───────┴───────┴───────┴───────┴───────┴─
      h1 ░░░░░░░░░░████████████··························
      h2 ······················▄▄▄▄▄▄····················
      h3 ················································
      h4 xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx

      █ leased  ▄ partly leased  ░ lent to a job  · free  x not up  M maintenance
      A column is 30m."
    `);
  });

  it('shows two hosts out of 1,523, in both views', async () => {
    const cli = await openCli();
    await cli.hosts(1523);
    await cli.text('book -n 2 -s tomorrow -f 1d');
    expect(await cli.text('calendar')).toMatch(
      /1,522 ┤█+ {8}█+\n1,521 ┤█+\n[\s\S]*The scale starts at 1,520/,
    );
    expect(await cli.text('calendar --providers')).toMatch(/h\d+ \+1 +·+█{8}·+\n/);
  });

  it('charts a class, and names the classes if there is no such one', async () => {
    const cli = await openCli();
    await cli.hosts(2);
    expect(await cli.text('calendar --class memory')).toContain('Free memory, out of 64Gi');
    expect((await cli.run('calendar --class gpu')).err).toContain('choose from hosts, cpu, memory');
    expect((await cli.json('calendar --for 3h --step 1h')).slots).toHaveLength(3);
  });

  it('fits any width, and never hides a booking however short or small', () => {
    const clock = new Clock(START, 'Europe/Paris');
    const whole = (min: number, max: number) => fc.integer({ min, max });
    fc.assert(
      fc.property(
        whole(1, 200_000),
        whole(60, 1e8),
        whole(30, 200),
        fc.nat(),
        (capacity, length, width, pick) => {
          const start = START + (pick % length);
          const steps = [{ start, end: start + 1, value: capacity - 1 - (pick % capacity) }];
          const lines = chart(
            { className: 'gpu', capacity, steps, start: START, end: START + length },
            width,
            clock,
          );
          const foot = lines.findIndex((line) => line.includes('└'));
          for (const line of lines.slice(0, foot + 2)) expect(line.length).toBeLessThanOrEqual(width);
          const top = lines[0]!.padEnd(lines[foot]!.length);
          expect(top.slice(top.indexOf('┤') + 1).replaceAll('█', '')).toHaveLength(1);
        },
      ),
      { seed: 1 },
    );
  });
});
