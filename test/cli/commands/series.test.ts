import { expect, it } from 'vitest';
import { openCli } from '../harness.ts';

const LAB = 'book --start "2027-03-23 09:00" --for 3h --name lab --repeat';

it('books, lists, changes and cancels a series by its name', async () => {
  const cli = await openCli();
  await cli.hosts(2);
  expect(await cli.text(`${LAB} weekly --times 2 --hold 5m`)).toMatch(
    /2 leases\.[\s\S]*held +Tue 2027-03-30 09:00/,
  );
  expect(await cli.text('series confirm lab')).toContain('pending');
  expect(await cli.text('series')).toMatch(/lab +admin +ongoing +2 +FREQ=WEEKLY;COUNT=2 +Europe\/Paris/);
  expect(await cli.text('series edit lab --time-of-day 2pm --for 1h --count 2')).toMatch(
    /Tue 2027-03-30 14:00 +Tue 2027-03-30 15:00 +2 hosts/,
  );
  expect((await cli.run('series cancel lab', { interactive: true, input: 'n' })).err).toContain(
    'Nothing was changed',
  );
  expect(await cli.text('series cancel lab')).toContain('is now cancelled, with 2 leases');
  expect(await cli.text('series show lab')).toMatch(/Status +cancelled/);
});

it('includes the last day, and shows conflicts with the command that skips them', async () => {
  const cli = await openCli();
  await cli.hosts(1);
  await cli.text('book --start "2027-03-24 08:00" --for 2h');
  const { err } = await cli.run(`${LAB} weekdays --repeat-until 2027-03-29`);
  expect(err).toMatch(/No room for 1 of 5 occurrences[\s\S]*NO ROOM.*\nWed 2027-03-24 09:00/);
  const again = /To book any that fit: leasehold (.*)/.exec(err)![1]!;
  expect(await cli.text(again)).toMatch(/4 leases, and 1 skipped[\s\S]*Mon 2027-03-29 09:00/);
});

it('says what a mistyped series lacks', async () => {
  const cli = await openCli();
  for (const [line, cause] of [
    [`${LAB} weekly`, /--times/],
    [`${LAB} often --times 2`, /--repeat: .*weekdays/],
    [`${LAB} FREQ=DAILY;BYDAY=XX --times 2`, /--repeat: BYDAY takes/],
    ['book --for 1h --times 2', /add --repeat/],
    ['series edit lab --time-of-day 9', /9am or 14:30/],
    ['series show lab', /"leasehold series" lists them/],
  ] as const) {
    expect((await cli.run(line)).err).toMatch(cause);
  }
});

it('keeps the local end across a clock change if it is given an end and not a length', async () => {
  const cli = await openCli();
  await cli.hosts(2);
  const nights = 'book --start "2027-03-26 18:00" --repeat daily --times 2';
  expect(await cli.text(`${nights} --end "2027-03-27 08:00"`)).toContain('Sun 2027-03-28 08:00');
  expect(await cli.text(`${nights} --for 14h`)).toContain('Sun 2027-03-28 09:00');
});
