import { expect, test } from 'vitest';
import { openTestApp } from '../../support/app.ts';
import { openCast, PRIVATE } from './cast.ts';
import { type Row, TABLES } from './rows.ts';
import { CALLERS, RULES } from './rules.ts';

const OUTSIDERS = ['nobody', 'invitee', 'foreigner', 'otherDriver'];
const VISIONS_OWN = new RegExp(`${PRIVATE}|"maker"|"newcomer"`);

test('every route of the app has a row, and every row a route', async () => {
  const { app } = await openTestApp();
  const routes = app.routes
    .filter(({ method, path }) => method !== 'ALL' || !path.endsWith('*'))
    .map(({ method, path }) => `${method} ${path.replace(/:\w+/g, '_')}`)
    // Blazar's paths also answer with this suffix, through the same handler.
    .map((route) => route.replace(/( \/reservation.*)\.json$/, '$1'));
  const rows = TABLES.flatMap(({ root, rows }) =>
    rows.map(([request]) => request.replace(' ', ` ${root}`).replace(/\{\w+\}|\[\w+\]/g, '_')),
  );
  expect([...new Set(rows)].sort()).toEqual([...new Set(routes)].sort());
});

test.each(TABLES)(
  'each caller gets their due of $name, and a refusal changes nothing',
  async ({ root, rows }) => {
    const { app, ledger, tokens, make } = await openCast();
    // So that every list has something to give away.
    for (const maker of Object.values(make)) await maker();

    async function fill(template: string) {
      const kind = /\{(\w+)\}/.exec(template)?.[1] as keyof typeof make | undefined;
      return template.replace(/\[(\w+)\]/, '$1').replace(/\{\w+\}/, kind ? await make[kind]() : '');
    }

    async function check([request, rule, body]: Row) {
      const [method, template] = request.split(' ') as [string, string];
      const due = RULES[rule].trim().split(/ +/);
      let path: string | undefined;
      for (const [column, caller] of CALLERS.entries()) {
        path ??= root + (await fill(template));
        const { seq } = ledger.peek().state;
        const token = tokens[caller];
        const response = await app.request(path, {
          method,
          headers: { 'content-type': 'application/json', ...(token && { authorization: `Bearer ${token}` }) },
          body: body && JSON.stringify(body),
        });
        const [isOk, text] = [response.status < 400, await response.text()];
        const label = `${request} as ${caller}: ${text.slice(0, 200)}`;
        expect.soft(isOk ? 'ok' : String(response.status), label).toBe(due[column]);
        if (OUTSIDERS.includes(caller)) expect.soft(text, label).not.toMatch(VISIONS_OWN);
        if (isOk && method !== 'GET') path = undefined;
        else expect.soft(ledger.peek().state.seq, label).toBe(seq);
      }
    }

    for (const row of rows) await check(row);
  },
);
