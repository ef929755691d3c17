import { expect, test } from 'vitest';
import { errorText, mistakesOf } from '../../../src/web/format/errors.ts';
import { Zone } from '../../../src/web/format/zone.ts';
import { at, oneHost, openTestApp } from '../../support/app.ts';
import { START } from '../../support/ledger.ts';
import { publicKey } from '../../support/ssh-keys.ts';

const zone = new Zone('UTC', () => START);

test('each refusal of the API is told in the page’s words, at its field', async () => {
  const { admin, hosts, person } = await openTestApp();
  await hosts(1);
  const ada = await person('ada', { vision: 'member' });
  const { id } = await ada.leases.create(oneHost(2, 4));
  const lead = await person('lee', { vision: 'lead' });
  await admin.users.put('cy', { projects: { vision: 'member' }, login: 'cy' });
  await admin.users.put('di', { disabled: true });
  const limited = (limit: object) => () => admin.projects.update('vision', { limits: [limit] });
  const rows: [call: () => Promise<unknown>, path: string | undefined, text: string | RegExp][] = [
    [
      limited({ budget: { per: '9000d', hours: { gpu: 1 } } }),
      'budget.per',
      /^Give a length of time above zero/,
    ],
    [limited({ concurrent: { memory: '512' } }), 'concurrent.memory', /^Memory: .* with a unit/],
    [() => admin.users.put('a b', {}), 'name', /with no spaces/],
    [() => admin.users.put('bo', { email: 'bo' }), 'email', 'Give an address such as ada@example.org.'],
    [() => ada.leases.create(oneHost(-5, 1)), 'start', 'That time has passed. Choose a later one.'],
    [() => ada.leases.update(id, { end: at(1) }), 'end', 'Choose a time after the start.'],
    [
      () => ada.leases.create({ ...oneHost(5, 6), reservations: [{ assignTo: ['bob'] }] }),
      'assignTo.bob',
      /^Nobody called “bob”/,
    ],
    [() => ada.users.update('ada', { sshKeys: [publicKey('a').slice(0, -8)] }), 'sshKeys.0', /cut short/],
    [
      () => admin.providers.update('h1', { downItems: { gpu: ['9'] } }),
      'downItems.gpu',
      'It has no item called “9”.',
    ],
    [() => ada.leases.create(oneHost(1, 3)), undefined, 'h1 is already booked on Mon 1 Mar, 02:00.'],
    [
      () => admin.projects.delete('vision'),
      undefined,
      'vision still has 1 lease. Delete it once nothing is left.',
    ],
    [() => ada.projects.put('speech'), undefined, 'Only an administrator may do this.'],
    [() => lead.invites.create({ user: 'eve' }), undefined, /^Nobody in the projects that you lead/],
    [() => lead.invites.create({ user: 'di' }), undefined, /^Nobody in the projects that you lead/],
    [() => lead.invites.create({ user: 'cy' }), undefined, /^They have an account on the machines/],
    [
      () => lead.invites.create({ user: 'ada', projects: { vision: 'lead' } }),
      undefined,
      /^That name is taken\./,
    ],
    [() => ada.invites.create({ user: 'eve', projects: { vision: 'member' } }), undefined, /^Only a lead/],
    [() => admin.invites.create({ user: 'di' }), undefined, /^This account is disabled/],
    [() => admin.invites.create({ user: 'eve', expires: '900d' }), 'expires', /^An invite may last \d+ days/],
    [() => ada.tokens.create({ expires: at(-1) }), 'expires', /^That time has passed/],
    [
      () => admin.providers.put('h9', { resources: { gpu: 0.5 } }),
      'resources.gpu',
      /^Give a whole number of GPUs/,
    ],
  ];
  for (const [call, path, text] of rows) {
    const error = await call().catch((thrown) => thrown);
    expect(errorText(error, zone)).toMatch(text);
    expect(mistakesOf(error)[0]?.path).toBe(path);
  }
});
