import { setTimeout as pause } from 'node:timers/promises';
import { onTestFailed, test } from 'vitest';
import { Random } from '../simulation/random.ts';
import { FAULTS } from './faults.ts';
import { expectHealed, judgeRun } from './judges.ts';
import { roomyLease, startLoad } from './load.ts';
import { startSite } from './site.ts';

const SEED = Number(process.env.FAULTS_SEED ?? 1);
const ROUNDS = Number(process.env.FAULTS_ROUNDS ?? 1);
const ROUND_MILLISECONDS = 300_000;

/** Each round has every fault once, in an order of its own. */
function scheduleOf(random: Random) {
  return Array.from({ length: ROUNDS }).flatMap(() => {
    const left = Object.keys(FAULTS);
    return Object.keys(FAULTS).flatMap(() => left.splice(random.int(0, left.length - 1), 1));
  });
}

test(`three servers keep their promises through the faults of seed ${SEED}`, {
  timeout: ROUNDS * ROUND_MILLISECONDS,
}, async () => {
  const random = new Random(SEED);
  const schedule = scheduleOf(random);
  const outcomes: string[] = [];
  const site = await startSite();
  onTestFailed(() => {
    const steps = schedule.map((fault, step) => `${step + 1}. ${fault}: ${outcomes[step] ?? 'not reached'}`);
    const logs = site.servers.flatMap(({ process }) =>
      process.log.filter((line) => !line.includes('"request"')).slice(-5),
    );
    console.error([...logs, `FAULTS_SEED=${SEED} FAULTS_ROUNDS=${ROUNDS}`, ...steps].join('\n'));
  });

  const load = startLoad(site, SEED);
  for (const [step, fault] of schedule.entries()) {
    await pause(random.int(100, 800));
    const startedMs = performance.now();
    outcomes[step] = 'under way';
    const due = await load.call(roomyLease(1, '1d'), [201]);
    await FAULTS[fault]!(site, random);
    await expectHealed(site, due.id);
    outcomes[step] = `healed after ${Math.round(performance.now() - startedMs)} ms`;
  }
  await load.finish();
  // Each batch does what is due, so only a quiet site shows that ticks have survived too.
  await expectHealed(site, (await load.call(roomyLease(2, '1d'), [201])).id);
  await judgeRun(site, load.journal);
  console.log(`${schedule.length} faults:`, load.journal.counts);
});
