import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchFolder } from '../support/scratch.ts';
import { lwf, runReplay, swf } from './harness.ts';

const jobs = swf({ run: 3600 });
const FILES = { jobs, leases: lwf({ start: 3600, duration: 3600, hosts: 2 }) };

test('the table gives each use of the capacity', async () => {
  const { out, err } = await runReplay('--hosts 2', FILES);
  expect(out).toMatch(/^Replayed 2h on 2 cores\./);
  expect(out).toMatch(/Leased +50\.0% +2\nLent: work done +25\.0% +1\n/);
  expect(out).toMatch(/Utilisation, net +75\.0% +3\n/);
  expect(err).toBe('');
});

test('a person at a terminal sees progress, apart from the answer', async () => {
  const { out, err } = await runReplay('--hosts 2 --json', FILES, { interactive: true });
  expect(err).toMatch(/ 50%.*100% {2}1 job finished$/s);
  expect(JSON.parse(out).jobsFinished).toBe(1);
});

test('the chart stacks lent on leased capacity over time', async () => {
  const path = join(scratchFolder(), 'use.svg');
  await runReplay(`--hosts 2 --chart ${path}`, FILES);
  const svg = readFileSync(path, 'utf8');
  const heights = [...svg.matchAll(/d="M64 356(V[^"]*)V356Z"/g)].map(([, steps]) => [
    ...new Set(steps!.match(/V[\d.]+/g)),
  ]);
  // Idle behind everything, then leased and lent together, then leased: 356 is none, and 92 is all.
  expect(heights).toEqual([['V92'], ['V224', 'V92'], ['V356', 'V92']]);
  expect(svg).toMatch(/Leased 50\.0%.*Lent 25\.0%.*Idle 25\.0%.*>1h</s);
});

test.each([
  ['', { jobs }, '--hosts COUNT, or --inventory FILE'],
  ['--hosts 1', {}, '--jobs FILE, --leases FILE, or both'],
  ['--hosts 1 --jobs missing.swf', {}, 'there is no such file'],
  ['--hosts 1', { jobs: 'submit,runtime,cores\n0,x,1' }, 'jobs0 has 1 problem.\n  row 2, column "runtime"'],
  ['--hosts 1 --map a=tpus', { jobs }, 'cannot be read as "tpus". Jobs have'],
  ['--hosts 1 --map a=cores', { jobs }, 'no trace has a column "a"'],
  ['', { jobs, inventory: 'name,ram\nn1,64' }, '--map-inventory ram=memory:GiB'],
  ['--hosts 1 --keep-full', { jobs }, 'give --to, or some leases'],
  ['--hosts 1 --checkpoint-cost 1m --notice 10s', { jobs }, 'give at least 1m'],
  ['--hosts 1 --from 2d --to 1d', { jobs }, '--to must come after --from'],
  ['--hosts 1 --from March', { jobs }, '--from: "March" is no date or length'],
  ['--hosts 1 --to 2017-03-01', { jobs }, 'the traces have none'],
  ['--hosts 1 --chart jobs.swf', { jobs }, 'ends in .svg'],
  ['--hosts 1 --chart missing/use.svg', { jobs }, 'its folder is missing'],
])('"%s" is refused with a remedy: %#', async (flags, files, message) => {
  const { code, out, err } = await runReplay(flags, files);
  expect({ code, out }).toEqual({ code: 2, out: '' });
  expect(err).toContain(message);
});

test('it shows how each table was read, and what it leaves out', async () => {
  const files = {
    inventory: 'Box,cpu\nn1,1',
    jobs: 'When,Took,nodes,gpus,group\n1/2/2017,60,1,4,Lab\n2/2/2017,60,1,4,lab',
  };
  const flags = '--map-inventory Box=name --map When=submit --map Took=runtime:min --date-order day-first';
  const { out } = await runReplay(flags, files);
  expect(out).toMatch(/Box +name \(by hand\).*day-first dates.*Took +runtime in min \(by hand\) +60/s);
  expect(out).toMatch(/Warning: .* leaves out "gpus";[^\n]*\n\nReplayed 1d1h on 1 core.*Jobs finished +2/s);
});
