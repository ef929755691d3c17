import { describe, expect, it } from 'vitest';
import { auditTables } from '../../../src/ledger/audit/audit.ts';
import { SITE_ADMIN } from '../../../src/scheduler/access/callers.ts';
import { reportGrant } from '../../../src/scheduler/commands/reports.ts';
import { START } from '../../support/ledger.ts';
import { hosts, lease, release, write } from '../requests.ts';
import type { Open } from './open.ts';

const confirm = (draft) =>
  draft.state.grants
    .ofDriver('d')
    .map(({ id }) => reportGrant(draft, SITE_ADMIN, 'd', id, { state: 'present' }));

/** h1 has an active lease. On h2 one lease is ending, and the next waits for it. */
async function drivenSite(open: Open) {
  const site = await open();
  const on = (name: string) => lease({ start: START, reservations: [{ count: 1, where: `name=${name}` }] });
  for (const command of [hosts(2, { driver: 'd' }), on('h1')]) await write(site.ledger, command);
  const { id } = await write(site.ledger, on('h2'));
  for (const command of [confirm, release(id), on('h2')]) await write(site.ledger, command);
  return site;
}

export function grantAuditContract(open: Open) {
  describe('the audit of grants', () => {
    it('accepts a handover that waits for a driver', async () => {
      expect(await auditTables((await drivenSite(open)).database)).toEqual([]);
    });

    it.each([
      [
        'an active lease with no grant',
        `delete from grants where want = 'present'`,
        4,
        /1 placement.* 0 grant/,
      ],
      ['a grant of no lease', `delete from leases where status = 'active'`, 4, /0 placement.* 1 grant/],
      ['a grant of another driver', `update providers set driver = 'e'`, 2, /has no provider h1/],
      [
        'a grant wanted too soon',
        `update grants set want = 'present', is_entered = true where is_blocked`,
        4,
        /wanted on h2 before/,
      ],
      ['a lease that is ending for nothing', `update grants set state = 'absent'`, 6, /still ending/],
      ['a question with no timer', 'update grants set answer_by = null', 6, /no time limit/],
      ['a timer that never rang', `update head set time = time + '10 minutes'`, 6, /grant .* was due/],
    ])('finds %s', async (_, damage, promise, detail) => {
      const { database } = await drivenSite(open);
      await database.query(damage);
      expect(await auditTables(database)).toContainEqual({ promise, detail: expect.stringMatching(detail) });
    });
  });
}
