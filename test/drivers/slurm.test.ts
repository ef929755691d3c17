import { expect, test } from 'vitest';
import { SlurmBackend } from '../../src/drivers/slurm/backend.ts';
import { everOverlaps, readJobs } from '../../src/drivers/slurm/cluster.ts';
import { slurmPrograms } from '../../src/drivers/slurm/programs.ts';
import { obstacleTo } from '../../src/drivers/slurm/wanted-reservations.ts';
import { scratchFolder } from '../support/scratch.ts';

const GRANT = { lease: 'l', provider: 'n1', project: 'lab', user: 'ada', login: 'ada' };

test.each([
  ['login', { login: 'ada,root' }, /cannot be a Slurm login/],
  ['login', { login: '-root' }, /cannot be a Slurm login/],
  ['login', { login: 'ada Flags=MAINT' }, /cannot be a Slurm login/],
  ['login', { login: null }, /ada has none/],
  ['account', { project: 'a+b' }, /cannot be a Slurm account/],
  ['login', { provider: 'ALL' }, /no node called ALL/],
])('a reservation by %s is not attempted for %j', (holderKind, fields, reason) => {
  expect(obstacleTo({ ...GRANT, ...fields }, { holderKind, nodes: new Set(['n1']) })).toMatch(reason);
});

test('a job’s account cannot pose as another job', async () => {
  const account = 'x\n7|RUNNING|root|n9|(null)|y';
  const squeue = async (...args) =>
    `${/=(.*)%i/.exec(args.at(-1))[1]}4_2|RUNNING|bob|n[1-2],m|(null)|${account}\n`;
  expect(await readJobs(squeue)).toEqual([
    { id: '4_2', isCompleting: false, user: 'bob', account, nodes: ['n1', 'n2', 'm'] },
  ]);
});

test('a draining node is up until its jobs end, and a nonsense Gres is logged once', async () => {
  const warnings = [];
  const backend = new SlurmBackend({
    run: async () =>
      'NodeName=a CPUTot=4 State=MIXED+DRAIN Gres=gpu:2\nNodeName=b CPUTot=4 State=IDLE+DRAIN Gres=what\n',
    log: (_, message) => warnings.push(message),
  });
  await backend.inventory();
  expect(await backend.inventory()).toEqual([
    { name: 'a', status: 'up', resources: { cpu: 4, gpu: 2 }, labels: { runs: 'sbatch' } },
    { name: 'b', status: 'down', resources: { cpu: 4 }, labels: { runs: 'sbatch' } },
  ]);
  expect(warnings).toEqual(['The Gres of b cannot be read, and is not counted: what']);
});

/** Seconds since 1970 at a local hour of January 2027, whose 4th is a Monday. */
const january = (day, hour) => new Date(2027, 0, day, hour).getTime() / 1000;

test.each([
  ['MAINT', 5, 9, false],
  ['HOURLY', 20, 3, true],
  ['DAILY', 20, 9, true],
  ['DAILY', 20, 10, false],
  ['DAILY', 3, 9, false],
  ['WEEKDAY', 15, 9, true],
  ['WEEKDAY', 16, 9, false],
  ['WEEKEND', 17, 9, true],
  ['WEEKLY', 4 + 26 * 7, 9, true],
  ['WEEKLY', 19, 9, false],
])('a Monday’s %s reservation at 9 has its node on day %i at %i: %s', (flag, day, hour, isTaken) => {
  const first = { nodes: ['n1'], start: january(4, 9), end: january(4, 10), flags: [flag] };
  const window = { start: january(day, hour), end: january(day, hour + 1) };
  expect(everOverlaps(first, { ...window, nodes: ['n1'] })).toBe(isTaken);
  expect(everOverlaps(first, { ...window, nodes: ['n2'] })).toBe(false);
});

test('a running lease keeps its reservation on a node that Slurm has stopped listing', async () => {
  const lease = crypto.randomUUID();
  const shown = `ReservationName=leasehold-${lease}-ada EndTime=3600 Nodes=n1 Flags=IGNORE_JOBS Users=ada State=ACTIVE`;
  const grant = {
    ...GRANT,
    lease,
    whole: true,
    want: 'present',
    state: 'present',
    end: '1970-01-01T01:00:00Z',
  };
  const done = [];
  await new SlurmBackend({
    holder: 'login',
    run: async (...args) => (args.includes('reservations') ? shown : ''),
  }).enforce({
    grants: [grant],
    providers: [{ name: 'n1' }],
    isCurrent: true,
    now: 0,
    act: (description) => done.push(description),
    report: (_, { state }) => done.push(state),
  });
  expect(done).toEqual(['present']);
});

test('a machine without Slurm is told so', async () => {
  await expect(slurmPrograms({ PATH: scratchFolder() })('scontrol', '--version')).rejects.toThrow(
    /not on the PATH/,
  );
});

test.each([
  ['is removed from the driver’s own node', [{ name: 'n1' }], 1],
  ['is left on a node that is another driver’s', [], 0],
])('a reservation with no lease %s', async (_, providers, deletions) => {
  const reservation = `ReservationName=leasehold-${crypto.randomUUID()}-ada Nodes=n1 State=ACTIVE`;
  const calls = [];
  const run = async (_, ...args) => {
    calls.push(args);
    return args.includes('reservations') ? reservation : '';
  };
  const pass = { grants: [], providers, isCurrent: true, now: 0, act: (_, change) => change() };
  await new SlurmBackend({ run }).enforce(pass);
  expect(calls.filter(([verb]) => verb === 'delete')).toHaveLength(deletions);
});
