import { blocksOn } from '../../../src/scheduler/queries/calendar/blocks.ts';
import { bob } from '../../support/site.ts';
import type { World } from '../model/world.ts';
import { must, type Step } from '../step.ts';

function holdings(world: World) {
  return [...world.all('leases'), ...world.all('jobs')];
}

/** Whatever in `told` would let a member of `projects` name another project, its people or its holdings. */
function leaksIn(told: unknown, world: World, projects: string[]) {
  const text = JSON.stringify(told);
  return holdings(world)
    .filter(({ project }) => !projects.includes(project) && project !== 'admin')
    .flatMap(({ id, project, user }) => [id, project, user ?? id])
    .filter((secret) => text.includes(secret) && new RegExp(`\\b${secret}\\b`).test(text));
}

export function eventsNameNoOtherProject({ changes, before }: Step) {
  for (const change of changes) {
    if (change.kind !== 'leases' && change.kind !== 'jobs') continue;
    must(leaksIn(change, before, [change.record.project]).length === 0, 'An event names another', change);
  }
}

export function refusalsNameNoOtherProject(step: Step) {
  const { request, refusal, before } = step;
  if (!request || request.caller.admin || request.caller.driver || refusal?.code === 'unavailable') return;
  const projects = Object.keys(request.caller.projects);
  const named = holdings(before).find(({ id }) => id === request.args[0]);
  if (named && !projects.includes(named.project)) {
    must(refusal?.code === 'not-found', 'A holding of another project was found', named);
  } else if (refusal) {
    const told = [refusal.message, refusal.extras];
    must(leaksIn(told, before, projects).length === 0, 'A refusal names another', told);
  }
}

export function theCalendarNamesNoOtherProject({ view, after }: Step) {
  const range = { start: after.now, end: Infinity };
  const blocks = view.state.inventory.matching().map((schedule) => blocksOn(view, bob, schedule, range));
  must(leaksIn(blocks, after, ['blue']).length === 0, 'The calendar names another', blocks);
}

export function disabledUsersHoldNothing({ after }: Step) {
  for (const holding of holdings(after)) {
    const isEnabled =
      holding.status === 'ending' ||
      holding.user === null ||
      after.find('users', holding.user)?.disabled === false;
    must(isEnabled, 'A disabled user holds something', holding);
  }
}
