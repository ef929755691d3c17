import { expect } from 'vitest';
import { holdingIdOf } from '../../../../src/model/grant.ts';
import { reportGrant } from '../../../../src/scheduler/commands/reports.ts';
import { HOUR, hosts, lease, Site } from '../../../support/site.ts';

export const driver = { actor: 'driver:d', user: null, admin: false, projects: {}, driver: 'd' };

/** A site whose hosts all have the driver `d`, which does only what the test says. */
export class DrivenSite extends Site {
  constructor(count = 1, fields = {}) {
    super(hosts(count, { driver: 'd', confirmWithinSeconds: 60, ...fields }));
  }

  grantsOf({ id }: { id: string }) {
    return this.state.grants.ofDriver('d').filter((grant) => holdingIdOf(grant) === id);
  }

  wantsOf(holding: { id: string }) {
    return this.grantsOf(holding).map(({ want }) => want);
  }

  report({ id }: { id: string }, state, more = {}) {
    return this.call(reportGrant, driver, 'd', id, { state, ...more });
  }

  /** Reports all of a holding's grants as what they are wanted to be. */
  obey(holding: { id: string }, more = {}) {
    for (const grant of this.grantsOf(holding)) {
      if (grant.want === 'present' || grant.want === 'absent') this.report(grant, grant.want, more);
    }
  }

  statusOf(name: string) {
    return this.state.records.providers.get(name)!.status;
  }
}

export function active(site, input = lease(0, HOUR)) {
  const booked = site.book(input);
  site.obey(booked);
  expect(site.lease(booked).status).toBe('active');
  return booked;
}
