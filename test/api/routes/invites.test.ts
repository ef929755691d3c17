import { expect, test } from 'vitest';
import { at, openTestApp } from '../../support/app.ts';

const bo = { user: 'bo', projects: { vision: 'member' } } as const;

test('an invite is accepted once, also in a race, and its secret is kept nowhere', async () => {
  const { person, withToken, logger, ledger, app } = await openTestApp();
  const lead = await person('ada', { vision: 'lead' });
  const { secret, ...invite } = await lead.invites.create(bo, { idempotencyKey: 'k' });
  expect(invite).toMatchObject({ ...bo, newUser: true, invitedBy: 'ada', expires: at(7 * 24) });
  expect(await lead.invites.create(bo, { idempotencyKey: 'k' })).toEqual(invite);
  expect((await lead.invites.list()).items).toEqual([invite]);
  expect(JSON.stringify([...ledger.peek().state.records.invites])).not.toContain(secret);

  const guest = withToken(secret!);
  expect(await guest.invites.own()).toEqual(invite);
  expect((await guest.send('GET', '/me')).status).toBe(401);
  const replies = await Promise.all([1, 2, 3, 4].map(() => guest.send('POST', '/invite/accept')));
  expect(replies.map(({ status }) => status).sort()).toEqual([201, 401, 401, 401]);
  const { token } = replies.find(({ status }) => status === 201)!.body;
  expect(await withToken(token).me()).toMatchObject({ ...bo, admin: false });
  expect((await lead.invites.list()).items).toEqual([]);

  await app.request(`/invite%23${secret}`);
  expect(JSON.stringify(logger.entries)).not.toContain(secret);
});

test('a lead offers only their own projects, to a new user, for a bounded time', async () => {
  const { person } = await openTestApp();
  const lead = await person('ada', { vision: 'lead', speech: 'member' });
  const cases = [
    [{ user: 'ada' }, 403],
    [{ user: 'Ada' }, 403],
    [{ projects: {} }, 403],
    [{ projects: { vision: 'member', speech: 'reader' } }, 403],
    [{ projects: { constructor: 'member' } }, 403],
    [{ admin: true }, 403],
    [{ login: 'root' }, 403],
    [{ expires: '31d' }, 400],
    [{ expires: 'now' }, 400],
    [{ email: 'bo at example.org' }, 400],
    [{ sshKeys: [] }, 400],
    [{ user: '__proto__', expires: '30d' }, 201],
  ] as const;
  for (const [change, status] of cases)
    expect([change, (await lead.send('POST', '/invites', { ...bo, ...change })).status]).toEqual([
      change,
      status,
    ]);
});

test("an administrator's invite signs in a user who exists, and takes nothing from them", async () => {
  const { admin, person, withToken } = await openTestApp();
  await person('bo', { speech: 'lead' });
  await admin.users.update('bo', { admin: true, login: 'bo' });
  await admin.projects.put('vision');
  const { secret } = await admin.invites.create(bo);
  await withToken(secret!).invites.accept();
  expect(await admin.users.get('bo')).toMatchObject({
    admin: true,
    login: 'bo',
    projects: { speech: 'lead', vision: 'member' },
  });
});

test('an invite dies for good with whatever it rests on', async () => {
  const { admin, person, withToken, clock, ledger } = await openTestApp();
  const endings: Record<string, (id: string) => Promise<unknown>> = {
    revoked: (id) => admin.invites.delete(id),
    'inviter demoted': () => admin.users.update('ada', { projects: { vision: 'member' } }),
    'inviter disabled': () => admin.users.update('ada', { disabled: true }),
    'inviter removed': () => admin.users.delete('ada'),
    'project removed': () => admin.projects.delete('vision'),
    'name taken': () => admin.users.put('bo').then(() => admin.users.delete('bo')),
    'expired, before any tick': async () => clock.advance(3600),
  };
  for (const [ending, end] of Object.entries(endings)) {
    const { id, secret } = await (await person('ada', { vision: 'lead' })).invites.create({
      ...bo,
      expires: '1h',
    });
    await end(id);
    await person('ada', { vision: 'lead' });
    expect((await withToken(secret!).send('POST', '/invite/accept')).status, ending).toBe(401);
  }
  await ledger.tick();
  expect((await admin.invites.list()).items).toEqual([]);

  const { id, token } = await admin.tokens.create({ project: 'vision', role: 'lead', expires: '1h' });
  expect((await withToken(token!).invites.create(bo)).expires).toBe(at(2));
  await admin.tokens.delete(id);
  expect((await admin.invites.list()).items).toEqual([]);
});

test('an invite gives its email only to a user whom it makes', async () => {
  const { admin, person, withToken } = await openTestApp();
  const lead = await person('ada', { vision: 'lead' });
  const first = await lead.invites.create({ ...bo, email: 'bo@example.org' });
  await withToken(first.secret!).invites.accept();
  const second = await admin.invites.create({ ...bo, email: 'other@example.org' });
  await withToken(second.secret!).invites.accept();
  expect([first.email, second.email]).toEqual(['bo@example.org', null]);
  expect((await admin.users.get('bo')).email).toBe('bo@example.org');
});

test('a lead makes a sign-in link only for a member with no other rights, and learns nothing of strangers', async () => {
  const { admin, person, withToken } = await openTestApp();
  const lead = await person('ada', { vision: 'lead' });
  await person('stranger', { speech: 'member' });
  const others = {
    both: { projects: { vision: 'member', speech: 'member' } },
    peer: { projects: { vision: 'lead' } },
    boss: { projects: { vision: 'member' }, admin: true },
    unix: { projects: { vision: 'member' }, login: 'unix' },
  };
  const ask = (user) => lead.send('POST', '/invites', { user });
  for (const [name, fields] of Object.entries(others)) {
    await admin.users.put(name, fields);
    expect((await ask(name)).status, name).toBe(403);
  }
  expect((await ask('stranger')).body.detail).toBe((await ask('nobody')).body.detail);

  await person('bo', { vision: 'member' });
  const [first, second] = [await ask('bo'), await ask('bo')];
  const token = `lh_${'1'.repeat(64)}`;
  expect(await withToken(first.body.secret).invites.accept({ token })).toMatchObject({
    name: 'sign-in token',
  });
  expect(await withToken(token).me()).toMatchObject({ user: 'bo' });
  await expect(withToken(second.body.secret).invites.accept({ token })).rejects.toThrow(/in use/);
  await admin.users.update('bo', { admin: true });
  await expect(withToken(second.body.secret).invites.own()).rejects.toThrow(/revoked/);
});
