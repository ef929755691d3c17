import { describe, expect, it } from 'vitest';
import { at, oneHost } from '../../support/app.ts';
import { openCli } from '../harness.ts';

/** One host, which is free from hour 2 to hour 6, and from hour 8 on. */
async function busySite() {
  const cli = await openCli();
  await cli.hosts(1);
  await cli.admin.leases.create(oneHost(0, 2));
  await cli.admin.leases.create(oneHost(6, 8));
  return cli;
}

const answering = (...answers: string[]) => ({ interactive: true, ask: async () => answers.shift() ?? '' });
const commandAfter = (lead: string, text: string) =>
  text.split(`${lead}: leasehold `)[1]?.split('\n')[0] ?? '';

describe('book with no start', () => {
  it('shows the offers, asks until the answer names one, and books it', async () => {
    const cli = await busySite();
    const { out, err } = await cli.run('book -f 3h', answering('7', 'x', '2'));
    expect(err).toMatch(/1 +Mon 2027-03-01 03:00 +Mon 2027-03-01 06:00 +in 2h\n2 +Mon 2027-03-01 09:00/);
    expect(out).toContain('Start  Mon 2027-03-01 09:00');
    expect(await cli.run('book -f 3h', answering(''))).toMatchObject({ code: 6, out: '' });
    expect((await cli.admin.leases.list()).items).toHaveLength(3);
  });

  it('asks again when the chosen offer was taken meanwhile', async () => {
    const cli = await busySite();
    let questions = 0;
    const ask = async () => {
      if (++questions === 1) await cli.admin.leases.create(oneHost(2, 4));
      return '1';
    };
    const { out, err } = await cli.run('book -f 3h', { interactive: true, ask });
    expect([questions, err]).toEqual([2, expect.stringContaining('gone in the meantime')]);
    expect(out).toContain('Start  Mon 2027-03-01 09:00');
  });

  it('gives the full length to someone who thinks for ten minutes', async () => {
    const cli = await openCli();
    await cli.hosts(1);
    const ask = () => cli.advance(600).then(() => 'y');
    expect(await cli.text('book -f 3h', { interactive: true, ask })).toMatch(/01:10.*\n.*lasts 3h/);
  });

  it.each([
    ['', false, 2],
    ['--yes', true, 2],
    ['--start earliest', true, 2],
    ['--offer 2', true, 8],
    ['--not-before 5am', false, 8],
  ])('books without asking given "%s" (at a terminal: %s)', async (flags, interactive, hour) => {
    const cli = await busySite();
    await cli.text(`book -f 3h --name it ${flags}`, { interactive });
    expect(await cli.json('leases show it')).toMatchObject({ start: at(hour), end: at(hour + 3) });
  });
});

describe('a refusal', () => {
  it('gives the cause in local time, and a command that works', async () => {
    const cli = await busySite();
    const { code, err } = await cli.run('book -s 2am --end=7am --name "my run"');
    expect(code).toBe(5);
    expect(err).toMatch(/busy +1 +h1: it has no room at Mon 2027-03-01 02:00 Europe\/Paris/);
    const lease = await cli.json(commandAfter('To book it then', err));
    expect(lease).toMatchObject({ name: 'my run', start: at(8), end: at(13) });
  });

  it('quotes what a shell would expand', async () => {
    const cli = await busySite();
    const { err } = await cli.run(['book', '-s', 'now', '-f', '1h', '--name', "it's $HOME", '-w', 'cpu>4']);
    expect(err).toContain(`--name 'it'\\''s $HOME' --where "cpu>4"`);
  });

  it('leads an extension to the latest end', async () => {
    const cli = await busySite();
    await cli.text('book -s 3am -f 1h --name it');
    const { err } = await cli.run('leases extend it --by 1d');
    expect(await cli.json(commandAfter('To end then', err))).toMatchObject({ end: at(6) });
    await cli.text('leases edit it --for 1h');
    expect(await cli.json('leases extend it --by 1d --or-latest')).toMatchObject({ end: at(6) });
    expect((await cli.run('leases extend it --by 1d --or-latest')).code).toBe(5);
    expect(await cli.json(commandAfter('To start then', err))).toMatchObject({ start: at(8), end: at(33) });
  });
});

describe('offers and forecast', () => {
  it('lists offers within bounds, and says how to book the first', async () => {
    const cli = await busySite();
    expect((await cli.json('offers -f 3h --not-after 10am')).items).toEqual([{ start: at(2), end: at(5) }]);
    const { err } = await cli.run('offers -f 5h --limit 1');
    expect(await cli.json(commandAfter('To book the first', err))).toMatchObject({ start: at(8) });
    const none = await cli.run('offers -f 1h --cpus 99');
    expect(await cli.text(commandAfter('To see why', none.err))).toMatch(/size +1 +h1/);
    expect(await cli.run('book -f 3h --offer 3')).toMatchObject({
      code: 5,
      err: expect.stringContaining('2 offers'),
    });
  });

  it('counts the rejected by filter, and can ignore a filter', async () => {
    const cli = await busySite();
    await cli.hosts(300);
    const printed = await cli.text('forecast -n 3 -f 1h -w "name in (h1,h2,h3)"');
    expect(printed).toMatch(/^It does not fit.*room for 2 of 3.*1 +h2.*busy +1 +h1.*selector +297/s);
    const { err } = await cli.run('forecast -s now -e 4am -w name=h1 --all');
    expect((await cli.json(commandAfter('when it would fit', err))).items[0]).toEqual({
      start: at(2),
      end: at(5),
    });
    expect(printed.split('\n').length).toBeLessThan(20);
    expect(await cli.text('forecast -f 1h -w name=h1 --ignore busy')).toMatch(/^It fits, ignoring busy/);
  });
});
