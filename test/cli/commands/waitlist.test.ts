import { expect, test } from 'vitest';
import { APP_URL, at, oneHost } from '../../support/app.ts';
import { openCli } from '../harness.ts';

const commandAfter = (lead: string, text: string) =>
  text.split(`${lead}: leasehold `)[1]?.split('\n')[0] ?? `no command after "${lead}" in ${text}`;

/** One host, a member and a lead of red, and a member of blue. The clock starts at 01:00 in Paris. */
async function openLab() {
  const cli = await openCli();
  await cli.hosts(1);
  const ada = await cli.person('ada', { red: 'member' });
  const lea = await cli.person('lea', { red: 'lead' });
  const bo = await cli.person('bo', { blue: 'member' });
  const as = ({ token }: { token: string }) => ({ env: { LEASEHOLD_URL: APP_URL, LEASEHOLD_TOKEN: token } });
  return { ...cli, ada, bo, asAda: as(ada), asLea: as(lea) };
}

test('a refused booking waits with the suggested command, and is booked when room turns up', async () => {
  const { text, json, run, bo, asAda } = await openLab();
  const blocker = await bo.leases.create(oneHost(2, 8));
  const { err } = await run('book -s 4am -e 6am --name "my run"', asAda);
  expect(await text(commandAfter('To wait for it', err), asAda)).toMatch(/my run.*for room, at position 1/);
  await text('book -s 4am -f 1h --name second --waitlist', asAda);
  expect(await text('waitlist', asAda)).toMatch(/my run .* room +1 .*\n.*second .* room +2 /);
  expect(await text('waitlist withdraw second', asAda)).toContain('is now withdrawn');
  await bo.leases.delete(blocker.id);
  expect(await json('leases show "my run"', asAda)).toMatchObject({ start: at(3), end: at(5) });
  expect((await run('waitlist withdraw "my run"', asAda)).err).toContain('leases cancel');
  expect(await text('events --type waitlist', asAda)).toMatch(
    /waitlist.created .*my run.*waiting for room\n.*waitlist.withdrawn.*waitlist.booked/s,
  );
  expect(await text('book -s 9am -f 1h --waitlist', asAda)).toMatch(/^Booked .* It is pending/);
});

test('the suggested command takes the earliest start, and moves up no further than was asked', async () => {
  const { json, run, ada, bo, asAda } = await openLab();
  const blocker = await bo.leases.create(oneHost(1, 8));
  const { err } = await run('book -s 4am -e 6am', asAda);
  const lease = await json(commandAfter('To take the earliest and move up', err), asAda);
  expect(lease).toMatchObject({ start: at(8), moveUp: 'PT30M' });
  await bo.leases.delete(blocker.id);
  expect(await ada.leases.get(lease.id)).toMatchObject({ start: at(3), end: at(5) });
  expect(await json(`leases edit ${lease.id} --start earliest --not-before 3am`, asAda)).toMatchObject({
    start: at(2),
    end: at(4),
  });
  expect(await json(`leases edit ${lease.id} --not-before ""`, asAda)).toMatchObject({ start: at(0.5) });
});

test('a booking that is put off says how to move up', async () => {
  const { json, run, bo, asAda } = await openLab();
  await bo.leases.create(oneHost(0, 23));
  const { err } = await run('book -f 2h', asAda);
  expect(await json(commandAfter('if an earlier start opens', err), asAda)).toMatchObject({
    moveUp: 'PT30M',
  });
});

test('an extension over a limit is asked for, declined, asked for again and approved', async () => {
  const { text, json, run, asAda, asLea } = await openLab();
  expect(await text('limits add red --max-duration 4h --waivable-by lead')).toContain('waivable by lead');
  await text('limits add red --max-ahead 30d');
  await text('book -s now -f 3h --name train', asAda);
  const { err } = await run('leases extend train --by 5h', asAda);
  const ask = `${commandAfter('To ask for approval', err)} --message "for the paper"`;
  expect(await text(ask, asAda)).toContain('waiting for approval by a lead of red');
  expect(await text('leases show train', asAda)).toMatch(/asks for a changed lease .* waiting for approval/);
  expect(await text('waitlist list --waiting-for approval', asLea)).toMatch(/train .*approval \(lead\)/);
  expect(await text('waitlist show train', asLea)).toMatch(/Limit .*may last 4h.*Message +for the paper/s);
  expect((await run('waitlist approve train', asAda)).code).toBe(3);
  expect(await text('waitlist decline train --reason "too long"', asLea)).toMatch(/declined.*too long/s);
  await text(ask, asAda);
  expect(await text('waitlist approve train', asLea)).toContain('It is granted');
  expect((await json('leases show train', asAda)).end).toBe(at(8));
  expect(await text('leases show train', asAda)).toMatch(/Waived limit +lasts at most 4h/);
});

test('a start of now that a limit refuses asks for approval, and does not settle for a later start', async () => {
  const { text, json, run, hosts, advance, asAda } = await openLab();
  await hosts(2);
  await text('limits add red --concurrent hosts=1');
  await text('book -s now -f 5h', asAda);
  const { err } = await run('book -s now -f 1h --name more', asAda);
  expect(await json(commandAfter('To ask for approval', err), asAda)).toMatchObject({
    waitingFor: 'approval',
  });
  await advance(3600);
  expect(await json('waitlist approve more')).toMatchObject({ status: 'booked', start: at(1), end: at(2) });
});

test('a refused move waits, and a limit that nobody may waive suggests no waiting', async () => {
  const { text, json, run, ada, bo, asAda } = await openLab();
  const blocker = await bo.leases.create(oneHost(2, 4));
  const { id } = await ada.leases.create({ ...oneHost(10, 11), name: 'it' });
  await text(commandAfter('To wait for it', (await run('leases edit it -s 3am', asAda)).err), asAda);
  await bo.leases.delete(blocker.id);
  expect(await json(`leases show ${id}`)).toMatchObject({ start: at(2), end: at(3) });
  await text('limits add red --max-duration 2h --waivable-by nobody');
  expect((await run('leases extend it --by 5h', asAda)).err).not.toContain('--waitlist');
});

test('an urgent booking lists whom it displaces, and asks again if that changes', async () => {
  const { text, run, ada, bo } = await openLab();
  const first = await ada.leases.create({ ...oneHost(2, 4), name: 'first' });
  expect(await text('forecast -f 8h --displace')).toMatch(/would cancel 1 lease.*first +red +ada/s);
  const line = 'book -f 8h --displace --reason incident';
  expect((await run(line, { interactive: true, input: 'n' })).code).toBe(6);
  expect((await ada.leases.get(first.id)).status).toBe('pending');
  const questions: string[] = [];
  async function ask(question: string) {
    if (questions.push(question) === 1) await bo.leases.create(oneHost(5, 6));
    return 'y';
  }
  expect(await text(line, { interactive: true, ask })).toContain('It is active');
  expect(questions).toEqual(['Cancel 1 lease, and book? [y/N]', 'Cancel 2 leases, and book? [y/N]']);
  expect(await text('waitlist show first')).toContain(`${first.id}, which an urgent booking cancelled`);
});

test.each([
  ['book -s now -f 1h --waitlist', /"now" cannot wait/],
  ['book -f 1h --message hello', /add --waitlist/],
  ['book -f 1h --waitlist --repeat weekly --times 2', /cannot be used with/],
  ['book -f 1h --displace', /needs --reason/],
  ['limits add red --max-duration 1h --waivable-by me', /not one of admin, lead, nobody/],
])('refuses `%s`', async (line, message) => {
  const { run } = await openCli();
  expect(await run(line)).toEqual({ code: 2, out: '', err: expect.stringMatching(message) });
});
