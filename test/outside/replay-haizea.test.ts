import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { LEASEHOLD, run } from '../support/processes.ts';
import { scratchFolder } from '../support/scratch.ts';
import { OUTSIDE } from './folder.ts';
import { generateReservations, type ReservationMix } from './reservations.ts';

/** The SDSC Blue Horizon log, with the reservations of Sotomayor, Keahey and Foster, HPDC 2008. */
const DATA = `${OUTSIDE}/data/haizea`;
const END_WITHOUT_RESERVATIONS_SECONDS = 2_674_265;

/** The paper's Table 1: extra time in per cent, mean wait in thousands of seconds, and mean slowdown. */
const PAPER = [
  ['requeue', 10, [3.91, 16.91, 60.48]],
  ['requeue', 20, [8.66, 23.91, 71.8]],
  ['requeue', 30, [23.93, 68.95, 296.74]],
  ['shelve', 10, [-0.76, 6.18, 31.05]],
  ['shelve', 20, [0.1, 8.14, 49.56]],
  ['shelve', 30, [4.14, 14.84, 134.91]],
] as const;

async function replay(onReclaim, leases) {
  const { code, out, err } = await run([
    ...LEASEHOLD,
    ...`replay --hosts 144 --on-reclaim ${onReclaim} --checkpoint-cost 21s --json`.split(' '),
    ...['--jobs', `${DATA}/30days.swf`, '--leases', leases],
  ]);
  expect(code, err).toBe(0);
  return JSON.parse(out);
}

test('Haizea’s workload finishes, and 17 or more of its 18 figures are matched', {
  timeout: 600_000,
}, async () => {
  const missed: string[] = [];
  for (const [onReclaim, reserved, paper] of PAPER) {
    const results = await replay(onReclaim, `${DATA}/work_${reserved}-dur_3h-size_2medium.lwf`);
    expect(results).toMatchObject({ jobsFinished: 5108, leasesLate: 0, leasesRefused: 0 });
    const extraTime = 100 * (results.lastJobEndSeconds / END_WITHOUT_RESERVATIONS_SECONDS - 1);
    for (const [cell, ours] of [extraTime, results.meanWaitSeconds / 1000, results.meanSlowdown].entries()) {
      const rounded = Number(ours.toFixed(2));
      if (rounded > paper[cell]!)
        missed.push(`${onReclaim} at ${reserved}%: ${rounded} against ${paper[cell]}`);
    }
  }
  expect(missed.length, missed.join('\n')).toBeLessThanOrEqual(1);
});

const FIGURES = ['lastJobEndSeconds', 'meanWaitSeconds', 'meanSlowdown'] as const;
const MIXES: ReservationMix[] = [
  { percent: 5, hours: 1, hosts: [1, 24] },
  { percent: 15, hours: 4, hosts: [1, 24] },
  { percent: 25, hours: 2, hosts: [49, 72] },
  { percent: 35, hours: 8, hosts: [10, 100] },
];

test('on other reservations, requeueing matches the textbook’s backfill and shelving beats it', {
  timeout: 600_000,
}, async () => {
  const folder = scratchFolder();
  const missed: string[] = [];
  for (const [seed, mix] of MIXES.entries()) {
    const leases = `${folder}/${seed}.lwf`;
    writeFileSync(leases, generateReservations(mix, seed));
    const baseline = [process.execPath, `${OUTSIDE}/acceptance/textbook-backfill.mjs`];
    const textbook = JSON.parse((await run([...baseline, `${DATA}/30days.swf`, leases])).out);
    const [requeue, shelve] = await Promise.all([replay('requeue', leases), replay('shelve', leases)]);
    const shown = (results) => FIGURES.map((figure) => results[figure].toFixed(2)).join(', ');
    console.log(
      `${JSON.stringify(mix)}: textbook ${shown(textbook)}; requeue ${shown(requeue)}; shelve ${shown(shelve)}`,
    );
    for (const results of [requeue, shelve])
      expect(results).toMatchObject({
        jobsFinished: 5108,
        leasesLate: 0,
        leasesRefused: textbook.leasesRefused,
      });
    for (const figure of FIGURES) {
      expect(shelve[figure], `${figure} at ${mix.percent}%`).toBeLessThan(requeue[figure]);
      if (requeue[figure] > textbook[figure]) missed.push(`${figure} at ${mix.percent}%`);
    }
  }
  expect(missed.length, missed.join('\n')).toBeLessThanOrEqual(2);
});
