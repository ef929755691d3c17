import { randomUUID } from 'node:crypto';
import { setTimeout as pause } from 'node:timers/promises';
import { onTestFinished } from 'vitest';
import { Random } from '../simulation/random.ts';
import { type Caller, callerOf, Journal } from './caller.ts';
import type { Site } from './site.ts';

export const LEASES = '/api/v1/leases';
const JOBS = '/api/v1/jobs';
const CALLERS = 8;
const HOUR = 3600;
const TOMORROW = (Math.ceil(Date.now() / 1000 / HOUR) + 24) * HOUR;

export const instant = (seconds: number) => new Date(Math.ceil(seconds) * 1000).toISOString();
const soon = (seconds: number) => instant(Date.now() / 1000 + seconds);

/** A request that makes something, under a key that is also its name. */
function creation(path: string, body: object) {
  const key = randomUUID();
  return { method: 'POST', path, key, body: { name: key, ...body } };
}

/** A lease that there is always room for. */
export function roomyLease(startSeconds: number, duration: string) {
  const reservations = [{ resources: { cpu: 1 }, where: 'use=roomy' }];
  return creation(LEASES, { start: soon(startSeconds), duration, reservations });
}

interface Turn {
  call: Caller;
  random: Random;
  /** The paths of this caller's leases that are still to come. Nobody else changes them. */
  mine: string[];
}

async function book({ call, random, mine }: Turn) {
  const start = instant(TOMORROW + random.int(0, 47) * HOUR);
  const reservations = [{ count: random.int(1, 3), where: 'use=scarce' }];
  const lease = await call(
    creation(LEASES, { start, duration: `${random.int(1, 4)}h`, reservations }),
    [201, 409],
  );
  if (lease) mine.push(`${LEASES}/${lease.id}`);
}

/** Each edit adds a label of its own, so that the loss of any one shows. */
async function edit({ call, random, mine }: Turn) {
  const body = { labels: { [`edit-${random.int(0, 99)}`]: true }, duration: `${random.int(1, 4)}h` };
  if (mine.length > 0) await call({ method: 'PATCH', path: random.pick(mine), body }, [200, 409]);
}

async function cancel({ call, mine }: Turn) {
  if (mine.length > 2) await call({ method: 'DELETE', path: mine.shift()! }, [200]);
}

function submit({ call, random }: Turn) {
  const job = { resources: { cpu: random.int(1, 4) }, where: 'use=lent', notice: '0s', duration: '1s' };
  return call(creation(JOBS, job), [201]);
}

/** These fall due at once, and take their host back from the jobs. */
function bookBriefly({ call, random }: Turn) {
  const reservations = [{ resources: { cpu: random.int(1, 8) }, where: 'use=lent' }];
  return call(creation(LEASES, { start: 'now', duration: '2s', reservations }), [201, 409]);
}

function look({ call, random, mine }: Turn) {
  const path = random.pick(['/api/v1/calendar', `${LEASES}?limit=20`, ...mine.slice(-1)]);
  return call({ method: 'GET', path }, [200]);
}

const STEPS = [
  { weight: 8, take: book },
  { weight: 4, take: edit },
  { weight: 3, take: cancel },
  { weight: 1, take: submit },
  { weight: 1, take: bookBriefly },
  { weight: 4, take: look },
];

/** Keeps the site busy until `finish`, which waits for every request to get its final answer. */
export function startLoad({ servers, tokens }: Site, seed: number) {
  const journal = new Journal();
  let isFinishing = false;
  const callers = Array.from({ length: CALLERS }, async (_, index) => {
    const random = new Random(seed * CALLERS + index);
    const turn = { call: callerOf(servers, tokens[index % tokens.length]!, journal), random, mine: [] };
    while (!isFinishing) {
      await random.weighted(STEPS).take(turn);
      await pause(random.int(0, 80));
    }
  });
  async function finish() {
    isFinishing = true;
    await Promise.all(callers);
  }
  onTestFinished(() => {
    journal.isOver = true;
    return finish();
  });
  return { journal, finish, call: callerOf(servers, tokens[0]!, journal) };
}
