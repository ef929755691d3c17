import { expect, test } from 'vitest';
import { BOUNDS, DEFAULT_POLICY } from '../../../src/model/bounds.ts';
import { oneHost, openTestApp } from '../../support/app.ts';

async function twoProjects() {
  const site = await openTestApp();
  await site.hosts(1);
  const [flood, quiet] = [await site.program('flood'), await site.program('quiet')];
  const request = ({ token }, path, { headers, ...init }: RequestInit = {}) =>
    site.app.request(path, {
      headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json', ...headers },
      ...init,
    });
  return { ...site, flood, quiet, request };
}

/** A POST that promises so many bytes, and sends none until it is cut. */
function upload(bytes: number) {
  let cut;
  const body = new ReadableStream({
    start(controller) {
      cut = () => controller.error(new Error('cut'));
    },
  });
  return { cut, init: { method: 'POST', body, duplex: 'half', headers: { 'content-length': `${bytes}` } } };
}

async function expectRefusal(response: Response, bound: string) {
  expect([response.status, response.headers.get('retry-after')]).toEqual([503, '1']);
  expect(await response.text()).toContain(bound);
}

test("a project's requests past its share are refused, and no other's", async () => {
  const { flood, quiet, request } = await twoProjects();
  const { concurrentRequests } = await flood.bounds();
  const replies = await Promise.all([
    ...Array.from({ length: concurrentRequests + 1 }, () => request(flood, '/api/v1/me')),
    request(quiet, '/api/v1/me'),
  ]);
  expect(replies.filter(({ ok }) => !ok)).toHaveLength(1);
  await expectRefusal(replies.at(-2)!, 'concurrentRequests');
  expect((await request(flood, '/api/v1/me')).status).toBe(200);
});

test.each(['/api/v1/leases', '/reservation/v1/leases'])(
  'bodies on their way to %s count by their bytes, until they are answered',
  async (path) => {
    const { flood, quiet, request } = await twoProjects();
    const uploads = Array.from(
      { length: DEFAULT_POLICY.concurrency.concurrentBodyBytes / BOUNDS.bodyBytes },
      () => upload(BOUNDS.bodyBytes),
    );
    const replies = uploads.map(({ init }) => request(flood, path, init));
    await quiet.leases.create(oneHost(1, 2));
    await expectRefusal(await request(flood, path, upload(2).init), 'concurrentBodyBytes');
    await expectRefusal(await request(flood, path, { method: 'POST', body: '{}' }), 'concurrentBodyBytes');
    for (const { cut } of uploads) cut();
    await Promise.all(replies);
    expect(await flood.leases.create(oneHost(2, 3))).toMatchObject({ status: 'pending' });
  },
);

test('event streams count while they are open', async () => {
  const { flood, quiet, request } = await twoProjects();
  const follow = (caller, method = 'GET') =>
    request(caller, '/api/v1/events', { method, headers: { accept: 'text/event-stream' } });
  const open = async (caller) => {
    const reader = (await follow(caller)).body!.getReader();
    expect((await reader.read()).done).toBe(false);
    return reader;
  };
  await follow(flood, 'HEAD');
  const readers = await Promise.all(
    Array.from({ length: DEFAULT_POLICY.concurrency.concurrentStreams }, () => open(flood)),
  );
  await expectRefusal(await follow(flood), 'concurrentStreams');
  await (await open(quiet)).cancel();
  await readers.pop()!.cancel();
  readers.push(await open(flood));
  await Promise.all(readers.map((reader) => reader.cancel()));
});
