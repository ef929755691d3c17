import { describe, expect, it } from 'vitest';
import { collect } from '../../../src/client/index.ts';
import { openCli } from '../harness.ts';

// The clock starts on Monday 2027-03-01 at 00:00 UTC. The command line is in Paris.

async function openLab() {
  const cli = await openCli();
  const { admin } = cli;
  await admin.projects.put('lab');
  for (const name of ['GPU01', 'gpu02.lab.example.org'])
    await admin.providers.put(name, {
      resources: { cpu: 64, gpu: 4 },
      items: { gpu: ['0', '1', '2', '3'] },
      labels: { model: name === 'GPU01' ? 'A100-80GB' : 'V100' },
    });
  const people = { 'ada.lovelace': 'al@example.org', bo: null, 'zoe.oneil': null, 'zoe.park': null };
  for (const [name, email] of Object.entries(people))
    await admin.users.put(name, { email, projects: { lab: 'member' } });
  const bring = (input: string, flags = '') => cli.run(`leases import - --project lab ${flags}`, { input });
  async function leases() {
    return (await collect(admin.leases.all())).map(({ user, start, end, reservations }) => {
      const places = reservations.flatMap(({ allocations, resources }) =>
        allocations.map(({ provider }) => `${provider.slice(0, 5)}:${resources?.gpu ?? 'all'}`),
      );
      return `${user} ${places} ${start.slice(5, 16)} ${end!.slice(5, 16)}`;
    });
  }
  async function booked(input: string, flags = '') {
    const { code, out, err } = await bring(input, flags);
    expect(code, out + err).toBe(0);
    return leases();
  }
  return { ...cli, bring, leases, booked };
}

describe('a sheet', () => {
  const SHEET = `GPU bookings, spring term
Name;Server;# GPUs;Start Date;End Date;Purpose
Someone Gone;old-box;1;01/02/2027;03/02/2027;past
Lovelace, Ada;gpu01;2;25/02/2027;02/03/2027;=under way
BO;GPU02;all;03/03/2027 9am;03/03/2027 17:30;
AL@example.org;;1x A100;27/03/2027;28/03/2027;over the clock change
Zoë O’Neil;gpu01, gpu02;;01/04/2027;01/04/2027;
;gpu01;;02/04/2027;02/04/2027;
`;

  it('is booked in each holder’s name, once', async () => {
    const { bring, leases, admin } = await openLab();
    const dry = await bring(SHEET, '--dry-run');
    expect(dry.out).toMatch(
      /day-first dates.*# GPUs +gpus.*Took "Lovelace, Ada" for ada.lovelace.*4 leases would fit/s,
    );
    expect(await leases()).toEqual([]);

    expect((await bring(SHEET)).out).toMatch(
      /Skipped row 8 \(names nobody\).*Skipped 1 booking in the past.\nBooked 4/s,
    );
    expect(await leases()).toEqual([
      'ada.lovelace GPU01:2 03-01T00:00 03-02T23:00',
      'bo gpu02:all 03-03T08:00 03-03T16:30',
      'ada.lovelace GPU01:1 03-26T23:00 03-28T22:00',
      'zoe.oneil GPU01:all,gpu02:all 03-31T22:00 04-01T22:00',
    ]);

    await admin.leases.delete((await admin.leases.list()).items[1]!.id);
    expect((await bring(SHEET)).out).toMatch(/Skipped 4 bookings that an earlier import made.\nBooked 0/);
  });

  it.each([
    ['who,host,date,from,to\nbo,gpu01,2027-03-02,22:00,6:00', '03-02T21:00 03-03T05:00'],
    ['who,host,date,from,to\nbo,gpu01,2027-03-02,9h,24:00', '03-02T08:00 03-02T23:00'],
    ['who,host,date\nbo,gpu01,2 March 2027', '03-01T23:00 03-02T23:00'],
    ['who,host,start,hours\nbo,gpu01,2027-03-02 09:00,1.5', '03-02T08:00 03-02T09:30'],
    ['who,host,start,Duration (days)\nbo,gpu01,2027-03-02T09:00Z,2', '03-02T09:00 03-04T09:00'],
    [
      'User\tMachine\tStart date\tStart time\tEnd date\tEnd time\nbo\tgpu01\t3/2/2027\t9:00 AM\t3/13/2027\t1 pm',
      '03-02T08:00 03-13T12:00',
    ],
  ])('reads the times of %j', async (sheet, window) => {
    expect(await (await openLab()).booked(sheet)).toEqual([`bo GPU01:all ${window}`]);
  });

  it('reads a column that has a list as indexes', async () => {
    const { bring, admin } = await openLab();
    const { out } = await bring('who,host,gpu,date\nbo,gpu01,"0,1",2027-03-02\nada,gpu01,3,2027-03-02');
    expect(out).toContain('read as the index of a GPU');
    const { items } = await admin.leases.list();
    expect(items.map(({ reservations }) => reservations[0]!.allocations[0]!.items)).toEqual([
      { gpu: ['0', '1'] },
      { gpu: ['3'] },
    ]);
  });

  it('lists every problem with its remedy, and books nothing', async () => {
    const { bring, leases, booked } = await openLab();
    const rows = ['bo,gpu01,03/04/2027,05/04/2027', 'Zoe,gpu02,2027-03-02,2027-03-02'];
    const bad = [
      'Cy,gpu09,2027-03-02,2027-03-02',
      'bo,gpu01,2 March,3 March',
      'bo,gpu01,2027-03-28 02:30,2027-03-29',
    ];
    const { code, err } = await bring(['who,host,from,to', ...rows, ...bad].join('\n'));
    expect(code).toBe(2);
    for (const text of [
      'its day or its month first',
      'may be zoe.oneil or zoe.park',
      '"Cy" is nobody',
      'no host "gpu09"',
      'not a date with a year',
      'a clock change skips it',
      '--person Zoe=USER',
      '--date-order',
    ])
      expect(err).toContain(text);
    expect(await leases()).toEqual([]);
    expect(
      await booked(['who,host,from,to', ...rows].join('\n'), '--date-order day-first --person zoe=zoe.park'),
    ).toEqual(['zoe.park gpu02:all 03-01T23:00 03-02T23:00', 'bo GPU01:all 04-02T22:00 04-05T22:00']);
  });

  it('lists each clash with what is in the way, also between requests', async () => {
    const { bring, leases, admin } = await openLab();
    const window = { start: '2027-03-02T00:00:00Z', duration: '1h' };
    await admin.leases.create({ ...window, name: 'old', reservations: [{ where: 'name=GPU01' }] });
    const hours = Array.from({ length: 260 }, (_, hour) =>
      new Date(Date.UTC(2027, 3, 1, hour)).toISOString(),
    );
    const sheet = [
      'who,host,from,duration',
      'bo,gpu01,2027-03-02,1d',
      'bo,gpu02,2027-03-05,60d',
      ...hours.map((start) => `ada,gpu01,${start},1h`),
      'ada,gpu02,2027-04-20,1h',
    ].join('\n');
    const { code, out } = await bring(sheet);
    expect(code).toBe(5);
    expect(out).toMatch(/2 bookings cannot.*row 2.*beside the lease "old".*row 264.*beside row 3 \(bo\)/s);
    expect(await leases()).toHaveLength(1);
    expect(await bring(sheet, '--skip-clashes')).toMatchObject({
      code: 0,
      out: expect.stringContaining('Booked 261'),
    });
  });
});

describe('a calendar', () => {
  const calendar = (...parts: string[]) =>
    ['BEGIN:VCALENDAR', ...parts, 'END:VCALENDAR'].join('\n').replaceAll('\n', ' \r\n');
  const event = (...lines: string[]) => ['BEGIN:VEVENT', ...lines, 'END:VEVENT'].join('\n');
  const at = (name: string, time: string) => `${name};TZID=America/New_York:2027${time}00`;

  it('keeps its recurrences, exceptions and zones', async () => {
    const file = calendar(
      event(
        'UID:a',
        'SUMMARY:Bo - gpu01 (2 GPUs)',
        at('DTSTART', '0223T0900'),
        at('DTEND', '0223T1100'),
        'RRULE:FREQ=WEEKLY;UNTIL=20270330T130000Z',
        'EXDATE:20270309T140000Z',
      ),
      event(
        'UID:a',
        'SUMMARY:Ada - gpu02',
        at('RECURRENCE-ID', '0316T0900'),
        at('DTSTART', '0317T0900'),
        at('DTEND', '0317T1000'),
      ),
      event('UID:a', 'STATUS:CANCELLED', at('RECURRENCE-ID', '0323T0900'), at('DTSTART', '0323T0900')),
      event(
        'UID:b',
        'SUMMARY:thesis',
        'LOCATION:GPU02',
        'ORGANIZER;CN=A:mailto:al@example.org',
        'DTSTART;VALUE=DATE:20270405',
        'DTEND;VALUE=DATE:20270407',
      ),
      event('UID:c', 'SUMMARY:Lab meeting', 'DTSTART:20270302T090000Z', 'DURATION:PT1H', 'RRULE:FREQ=WEEKLY'),
    );
    const { booked, bring } = await openLab();
    expect(await booked(file)).toEqual([
      'bo GPU01:2 03-02T14:00 03-02T16:00',
      'ada.lovelace gpu02:all 03-17T13:00 03-17T14:00',
      'bo GPU01:2 03-30T13:00 03-30T15:00',
      'ada.lovelace gpu02:all 04-04T22:00 04-06T22:00',
    ]);
    expect((await bring(file)).out).toMatch(
      /"Lab meeting" \(names no host.*1 booking in the past.*Booked 0/s,
    );
  });

  it('uses a zone that the file defines, and says where it stops an endless event', async () => {
    const zone =
      'BEGIN:VTIMEZONE\nTZID:India Standard Time\nBEGIN:STANDARD\nDTSTART:16010101T000000\nTZOFFSETFROM:+0530\nTZOFFSETTO:+0530\nEND:STANDARD\nEND:VTIMEZONE';
    const file = calendar(
      zone,
      event(
        'SUMMARY:bo',
        'DTSTART;TZID="India Standard Time":20270302T090000',
        'DURATION:PT1H',
        'RRULE:FREQ=DAILY',
      ),
    );
    const { bring, leases } = await openLab();
    expect((await bring(file, '--host gpu01 --until "2027-03-04 01:00"')).out).toContain(
      'booked only until 2027-03-04',
    );
    expect(await leases()).toEqual([
      'bo GPU01:all 03-02T03:30 03-02T04:30',
      'bo GPU01:all 03-03T03:30 03-03T04:30',
    ]);
  });

  it.each([
    [event('SUMMARY:bo gpu01', 'DTSTART;TZID=Mars/Base:20270302T090000', 'DURATION:PT1H'), 'Mars/Base'],
    [
      event('SUMMARY:bo gpu01', 'DTSTART:20270302T090000Z', 'RRULE:FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30'),
      'too unusual',
    ],
    [event('SUMMARY:bo gpu01', 'DTSTART:soon'), 'not valid iCalendar'],
    [event('SUMMARY:bo and ada on gpu01', 'DTSTART:20270302T090000Z', 'DURATION:PT1H'), 'say which user'],
    ['BEGIN:VEVENT', 'not valid iCalendar'],
  ])('refuses %j', async (part, cause) => {
    expect(await (await openLab()).bring(calendar(part))).toMatchObject({
      code: 2,
      err: expect.stringContaining(cause),
    });
  });
});

describe('a roster', () => {
  const ROSTER =
    'Name,E-mail,Unix account,Role\nZoë O’Neil,zoe@example.org,zoe,Lead\nBo Li,,bo,PhD student\n';

  it('adds its people at once, and mails each invite once', async () => {
    const sent: { to: string; text: string }[] = [];
    const { text, admin, withToken } = await openCli({
      publicUrl: 'https://lab.example.org',
      sendMail: async (message) => void sent.push(message),
    });
    await admin.projects.put('lab');
    expect(await text('users import - -p lab -n', { input: ROSTER })).toContain('Would add 2 users');
    expect((await admin.users.list()).items).toEqual([]);

    expect(await text('users import - -p lab', { input: ROSTER })).toMatch(
      /"PhD student" is read as member.*bo.li .*invite#lhi_.*Added 2 users, and mailed 1 invite/s,
    );
    expect(await admin.users.get('zoe.oneil')).toMatchObject({ login: 'zoe', projects: { lab: 'lead' } });
    expect(sent).toMatchObject([{ to: 'zoe@example.org' }]);
    const [, secret] = /https:\/\/lab.example.org\/invite#(\w+)/.exec(sent[0]!.text)!;
    expect(await withToken(secret!).invites.accept()).toMatchObject({ user: 'zoe.oneil' });

    expect(await text('users import - -p lab', { input: ROSTER })).toContain(
      'Added 0 users, and mailed 0 invites',
    );
  });

  it('prints the links on a site with no mail', async () => {
    const { run, admin } = await openCli();
    await admin.projects.put('lab');
    const { out, err } = await run('users import - -p lab', { input: ROSTER });
    expect(out.match(/invite#lhi_/g)).toHaveLength(2);
    expect(err).toContain('This site mails no invites');
  });

  it.each([
    ['name,email\nAda,a@example.org\nada,b@example.org', '-p admin', 'row 2 has the name "ada" too'],
    ['name,email\nAda,a@example.org\nBo,nowhere', '-p admin', 'row 3, column "email"'],
    ['name,lab\nAda,admin\nBo,speech', '', 'no project "speech"'],
  ])('adds nobody from %j', async (input, flags, cause) => {
    const { run, admin } = await openCli();
    expect(await run(`users import - ${flags}`, { input })).toMatchObject({
      code: 2,
      err: expect.stringContaining(cause),
    });
    expect((await admin.users.list()).items).toEqual([]);
  });
});
