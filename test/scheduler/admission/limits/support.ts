import { LimitExceeded } from '../../../../src/scheduler/admission/limits/refusal.ts';
import { putProject } from '../../../../src/scheduler/commands/people/projects.ts';
import { admin, amounts, Site } from '../../../support/site.ts';

export function setLimits(site: Site, ...limits) {
  site.call(putProject, admin, 'red', { limits });
  return site;
}

export const limited = (providers, ...limits) => setLimits(new Site(providers), ...limits);
export const atOnce = (caps, more = {}) => ({ concurrent: amounts(caps), ...more });
export const budget = (perSeconds, hours, more = {}) => ({
  budget: { perSeconds, hours: amounts(hours) },
  ...more,
});

/** The rule that refuses a command, or null if it is accepted. */
export function ruleAgainst(command: () => unknown) {
  try {
    command();
    return null;
  } catch (error) {
    if (error instanceof LimitExceeded) return error.breach.rule;
    throw error;
  }
}
