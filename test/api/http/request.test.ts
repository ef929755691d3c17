import { expect, test } from 'vitest';
import { BOUNDS } from '../../../src/model/bounds.ts';
import { at, oneHost, openTestApp } from '../../support/app.ts';

const lease = (fields) => ['POST', '/leases', { ...oneHost(1, 2), ...fields }] as const;
const reserving = (fields) => lease({ reservations: [fields] });
const lasting = (duration) => lease({ end: undefined, duration });
const job = (fields) => ['POST', '/jobs', fields] as const;
const provider = (fields) => ['PUT', '/providers/h9', fields] as const;
const get = (path) => ['GET', path] as const;
const keys = (count) => Object.fromEntries(Array.from({ length: count }, (_, index) => [`k${index}`, 1]));

test.each([
  ['a body cut short', ['POST', '/leases', '{"start":'], 'body', 'not JSON'],
  ['no body', ['POST', '/tokens'], 'body', 'missing'],
  ['a list for a body', ['POST', '/leases', []], 'body', 'an object'],
  ['null for a body', ['POST', '/jobs', 'null'], 'body', 'an object'],
  ['bytes that are not UTF-8', ['POST', '/jobs', new Uint8Array([34, 255, 34])], 'body', 'UTF-8'],
  [
    'deep nesting',
    ['POST', '/jobs', `{"name":${'['.repeat(1e5)}"\\u0000"${']'.repeat(1e5)}}`],
    'name',
    'text',
  ],
  ['an unknown field', lease({ stat: 1 }), 'stat', 'use start, end'],
  ['an unknown field called __proto__', ['POST', '/jobs', '{"__proto__":{}}'], '__proto__', 'unknown'],
  ['an unknown inner field', reserving({ cpu: 1 }), 'reservations.0.cpu', 'use count, resources'],
  ['a field where none is taken', ['POST', '/leases/x/confirm', { now: true }], 'now', 'takes none'],
  ['a missing field', lease({ start: undefined }), 'start', 'required'],
  ['NUL in a value', lease({ name: 'a\0b' }), 'name', 'NUL'],
  ['half a surrogate pair', lease({ labels: { a: '\ud800' } }), 'labels.a', 'ill-formed'],
  ['NUL in a key', lease({ labels: { 'a\0': 1 } }), 'labels.a\0', 'label key'],
  ['NUL in a selector', reserving({ where: 'a="\0"' }), 'reservations.0.where', 'NUL'],
  ['NUL in the path', get('/leases/a%00'), 'path', 'NUL'],
  ['ill-formed Unicode in the path', get('/providers/%ED%A0%80'), 'path', 'ill-formed'],
  ['NUL in the query', get('/leases?name=%00'), 'name', 'NUL'],
  ['ill-formed Unicode in the query', get('/jobs?name=%FF'), 'name', 'ill-formed'],
  ['an unknown parameter', get('/leases?state=active'), 'state', 'use status'],
  ['a parameter on a write', ['DELETE', '/providers/h1?force=1'], 'force', 'unknown'],
  ['a parameter given twice', get('/leases?limit=1&limit=2'), 'limit', 'twice'],
  ['an unknown status', get('/jobs?status=runing'), 'status.0', 'queued, running'],
  ['an unknown event type', get('/events?type=host.*'), 'type.0', 'lease.created'],
  ['a page of nothing', get('/leases?limit=0'), 'limit', 'pageSize'],
  ['a negative position', get('/events?after=-1'), 'after', 'whole number'],
  ['a made-up cursor', get('/providers?cursor=abc'), 'cursor', '"next"'],
  ['a broken selector', get('/providers?where=rack+in+('), 'where', 'a value'],
  ['a range that runs backwards', get(`/leases?from=${at(2)}&to=${at(1)}`), 'to', 'after from'],
  ['an empty calendar range', get(`/calendar/providers?from=${at(1)}&to=${at(1)}&where=none`), 'to', 'after'],
  ['a local time with no zone', lease({ start: '2027-03-01T01:00:00' }), 'start', 'no time zone'],
  ['a skipped time', lease({ end: '2027-03-28T02:30', timeZone: 'Europe/Paris' }), 'end', 'skips'],
  ['a repeated time', lease({ end: '2027-10-31T02:30', timeZone: 'Europe/Paris' }), 'end', 'repeats'],
  ['an unknown zone', lease({ timeZone: 'Mars/Olympus' }), 'timeZone', 'IANA'],
  ['a start long past', lease({ start: at(-1) }), 'start', 'past'],
  ['both end and duration', lease({ duration: '1h' }), 'duration', 'not both'],
  ['a duration with no unit', lasting(60), 'duration', 'unit'],
  ['an empty window', lasting('0s'), 'duration', 'one second'],
  ['no reservations', lease({ reservations: [] }), 'reservations', 'at least one'],
  ['no copies', reserving({ count: 0 }), 'reservations.0.count', 'at least 1'],
  ['an absurd priority', job({ priority: 1e12 }), 'priority', 'at most'],
  ['half a copy', reserving({ count: 1.5 }), 'reservations.0.count', 'whole number'],
  ['a negative amount', job({ resources: { cpu: -1 } }), 'resources.cpu', 'negative'],
  ['memory with no unit', provider({ resources: { memory: 64 } }), 'resources.memory', '64Gi'],
  ['a class called hosts', job({ resources: { hosts: 2 } }), 'resources.hosts', 'give a count'],
  ['a label that is an object', provider({ labels: { a: {} } }), 'labels.a', 'text, a number'],
  ['a number too large for JSON', ['PUT', '/providers/h9', '{"labels":{"a":1e999}}'], 'labels.a', 'number'],
  ['a provider name with a space', ['PUT', '/providers/a%20b', {}], 'name', 'letters'],
  ['a user named like a token', ['PUT', '/users/token:admin', {}], 'name', 'letters'],
  [
    'two SSH keys in one',
    ['PUT', '/users/a', { sshKeys: ['ssh-rsa AA\nssh-rsa BB'] }],
    'sshKeys.0',
    'one line',
  ],
  ['a page past the bound', get('/leases?limit=1001'), 'limit', '(pageSize)'],
  ['too many copies', reserving({ count: BOUNDS.copies + 1 }), 'reservations.0.count', '(copies)'],
  ['absurdly many copies', job({ count: 1e30 }), 'count', '(copies)'],
  ['too many reservations', lease({ reservations: Array(1e5).fill({}) }), 'reservations', '(reservations)'],
  ['too many labels', lease({ labels: keys(BOUNDS.labels + 1) }), 'labels', '(labels)'],
  ['too many classes', provider({ resources: keys(33) }), 'resources', '(classesPerProvider)'],
  [
    'too many providers',
    ['PUT', '/providers', { items: Array(20_001).fill(0) }],
    'items',
    '(providersPerRequest)',
  ],
  ['too many slots', get('/calendar?step=1s'), 'step', '(calendarSlots)'],
  ['a long name', job({ name: 'n'.repeat(254) }), 'name', '(nameLength)'],
  ['a long label', job({ labels: { a: 'n'.repeat(5000) } }), 'labels.a', '(textLength)'],
  ['a long selector', job({ where: 'n'.repeat(5000) }), 'where', '(selectorLength)'],
  ['an end past the horizon', lease({ end: '2099-01-01T00:00:00Z' }), 'end', '(horizon)'],
  ['a long hold', lease({ holdFor: '2d' }), 'holdFor', '(holdFor)'],
  ['a long renewal', job({ renewWithin: '31d' }), 'renewWithin', '(renewWithin)'],
  ['a long notice', job({ notice: '16m' }), 'notice', '(notice)'],
  ['a long minimum run', job({ minRun: '16m' }), 'minRun', '(minRun)'],
  ['a long cleaning', provider({ cleaningTime: '8d' }), 'cleaningTime', '(cleaningTime)'],
  ['a long margin', provider({ reclaimMargin: '2d' }), 'reclaimMargin', '(reclaimMargin)'],
] as const)(
  '%s is a 400 that names the field and stores nothing',
  async (_, [method, url, body], path, words) => {
    const { admin, hosts, ledger } = await openTestApp();
    await hosts(1);
    const { seq } = ledger.peek().state;
    const reply = await admin.send(method, url, body);
    expect([reply.status, reply.headers.get('content-type')]).toEqual([400, 'application/problem+json']);
    expect(reply.body).toMatchObject({ status: 400, code: 'invalid-request', title: 'Invalid request' });
    expect(reply.body.errors).toContainEqual({ path, message: expect.stringContaining(words) });
    expect(reply.body.detail).toContain(words);
    expect(ledger.peek().state.seq).toBe(seq);
  },
);

test('a body that is not marked as JSON is told which header to send', async () => {
  const { admin } = await openTestApp();
  const { status, body } = await admin.send('PUT', '/projects/a', {}, { 'content-type': 'text/plain' });
  expect([status, body.detail]).toEqual([400, expect.stringContaining('Content-Type: application/json')]);
});

test('a body saved with a byte order mark reads like a clean one', async () => {
  const { admin } = await openTestApp();
  const headers = { 'content-type': 'Application/JSON; charset=utf-8' };
  expect((await admin.send('PUT', '/projects/a', '\ufeff{}\r\n', headers)).status).toBe(201);
});

test('a body past the bound is a 413, whether or not it states its length', async () => {
  const { admin } = await openTestApp();
  const stated = await admin.send('POST', '/leases', '{}', {
    'content-length': String(BOUNDS.bodyBytes + 1),
  });
  const unstated = await admin.send('POST', '/leases', ' '.repeat(BOUNDS.bodyBytes + 1));
  for (const { body } of [stated, unstated]) {
    expect(body).toMatchObject({
      status: 413,
      code: 'too-large',
      detail: expect.stringContaining('bodyBytes'),
    });
  }
});

test('an error stays small however much was wrong', async () => {
  const { admin } = await openTestApp();
  const { body } = await admin.send('POST', '/leases', {
    ...oneHost(1, 2),
    duration: 'x'.repeat(1e6),
    ...keys(1e4),
  });
  expect(body.errors).toHaveLength(20);
  expect(JSON.stringify(body).length).toBeLessThan(10_000);
});
