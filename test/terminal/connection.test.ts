import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { RetryingSender } from '../../src/terminal/connection.ts';
import type { Terminal } from '../../src/terminal/terminal.ts';
import { openCli } from '../cli/harness.ts';

/** A network on which the server hears every request, and the first replies to `method` are lost. */
function losing(count: number, method: string, inner: typeof fetch): typeof fetch {
  let lost = 0;
  return async (url, init) => {
    const response = await inner(url, init);
    if (init?.method === method && lost++ < count) throw new Error('socket hang up');
    return response;
  };
}

describe('when a reply is lost', () => {
  it('books exactly once', async () => {
    const cli = await openCli();
    await cli.hosts(3);
    const lease = await cli.json('book -f 1h', { fetch: losing(2, 'POST', cli.fetch) });
    expect((await cli.admin.leases.list()).items).toEqual([lease]);
  });

  it('gives up in the end, and says that the change may have been made', async () => {
    const cli = await openCli();
    await cli.hosts(3);
    const line = 'book -f 1h --idempotency-key k1';
    const failed = await cli.run(line, { fetch: losing(Infinity, 'POST', cli.fetch) });
    expect(failed).toMatchObject({ code: 7, err: expect.stringContaining('may have been made') });
    await cli.text(line);
    expect((await cli.admin.leases.list()).items).toHaveLength(1);
  });

  it('does not add a reservation twice', async () => {
    const cli = await openCli();
    await cli.hosts(3);
    await cli.text('book -f 1h --name run');
    expect(await cli.run('leases edit run -r host', { fetch: losing(1, 'PATCH', cli.fetch) })).toMatchObject({
      code: 7,
    });
    expect((await cli.json('leases show run')).reservations).toHaveLength(2);
  });

  it('leaves one token, whose secret is known', async () => {
    const cli = await openCli();
    const { id, token } = await cli.json('tokens create --role admin', {
      fetch: losing(1, 'POST', cli.fetch),
    });
    expect((await cli.withToken(token).tokens.list()).items).toMatchObject([{ id }]);
  });
});

it.each(['check', 'backup'])('waits for a long %s, and does not start another', async (route) => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  let calls = 0;
  const slow: typeof fetch = async (_, init) => {
    calls++;
    await vi.advanceTimersByTimeAsync(120_000);
    init?.signal?.throwIfAborted();
    return new Response(null, { status: 504 });
  };
  const sender = new RetryingSender({ fetch: slow, sleep: async () => {} } as unknown as Terminal);
  const { status } = await sender.fetch(`http://site/api/v1/${route}`, { method: 'GET' });
  expect([status, calls]).toEqual([504, 1]);
});

it('says at once that no server is there', async () => {
  const cli = await openCli();
  let calls = 0;
  const refused = async () => {
    calls++;
    throw Object.assign(new Error('connect ECONNREFUSED'), { code: 'ECONNREFUSED' });
  };
  const { code, err } = await cli.run('book -f 1h', { fetch: refused });
  expect([code, calls]).toEqual([7, 1]);
  expect(err).not.toContain('may have been made');
});
