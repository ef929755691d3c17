import assert from 'node:assert/strict';
import { type Change, KINDS } from '../../../src/model/change.ts';
import type { State } from '../../../src/scheduler/state/state.ts';
import { loadState } from '../../support/site.ts';
import { keyOf } from '../model/world.ts';
import { must, type Step } from '../step.ts';

/** Rebuilding is slow, and a difference lasts, so it is looked for once in so many steps. */
const REBUILD_EVERY = 10;

function stepsOf(timeline) {
  const steps: unknown[] = [];
  timeline.visit(0, Infinity, (time, row) => steps.push([time, ...row]));
  return steps;
}

/** What the indexes hold, in a form that does not depend on the order in which they learned it. */
function indexesOf(state: State) {
  return {
    agenda: state.agenda.dueBy(Infinity, Infinity),
    insideJobs: [...state.records.leases.keys()]
      .sort()
      .map((id) => [new Set(state.insideJobs.placedIn(id)), new Set(state.insideJobs.waitingIn(id))]),
    needingRepair: [...state.needingRepair].sort(),
    waiting: [...state.waiting].map(keyOf).sort(),
    shares: ['red', 'blue', 'admin'].map((project) => [
      state.shares.projects.get(project),
      state.shares.peopleOf(project),
      state.shares.oldestShelvableRun(project),
    ]),
    live: ['red', 'blue', 'admin'].map((project) => state.liveCount(project)),
    schedules: state.inventory.matching().map((schedule) => ({
      provider: schedule.provider,
      bookings: schedule.allBookings(),
      booked: stepsOf(schedule.booked),
      unlendable: stepsOf(schedule.unlendable),
      lent: [schedule.lent.row, schedule.lent.parts ?? new Map()],
      loans: schedule.loans,
      keptBack: schedule.keptBack,
      awaiting: schedule.awaiting,
      grants: [schedule.grants, schedule.dueGrants],
    })),
  };
}

export function theLogHasNoGap({ changes, before, after, view }: Step) {
  const isInOrder = changes.every(
    ({ seq, time }, index) => seq === before.seq + 1 + index && time === after.now,
  );
  must(
    isInOrder && view.state.seq === after.seq,
    'The log and memory are out of step',
    view.state.seq,
    after.seq,
  );
}

export function memoryFollowsFromTheRecords() {
  let steps = 0;
  return ({ view: { state }, after }: Step) => {
    if (++steps % REBUILD_EVERY !== 0) return;
    const rows = KINDS.flatMap((kind) => after.all(kind).map((record) => ({ kind, record }) as Change));
    const rebuilt = loadState(rows, after.seq);
    assert.deepEqual(state.records, rebuilt.records);
    assert.deepEqual(indexesOf(state), indexesOf(rebuilt));
  };
}
