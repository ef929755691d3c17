import { describe, expect, it, onTestFinished } from 'vitest';
import { listen } from '../../../src/runtime/node/listener.ts';

async function open() {
  const listener = await listen('127.0.0.1', 0);
  onTestFinished(() => listener.close());
  return listener;
}

describe('the listener', () => {
  it('asks callers to retry until it has something to answer with', async () => {
    const listener = await open();
    const early = await fetch(`${listener.url}/readyz`);
    expect([early.status, early.headers.get('retry-after')]).toEqual([503, '1']);
    expect(await early.json()).toMatchObject({ code: 'unavailable' });
    listener.answerWith(() => new Response('ready'));
    expect(await (await fetch(listener.url)).text()).toBe('ready');
  });

  it('names a port that is taken, and the remedy', async () => {
    const { port } = new URL((await open()).url);
    await expect(listen('127.0.0.1', Number(port))).rejects.toThrow(
      new RegExp(`Port ${port} .* is taken.*--port`),
    );
  });

  it('answers a request that was in flight when it closed', async () => {
    const listener = await open();
    let closed;
    listener.answerWith(async () => {
      closed = listener.close();
      await new Promise(setImmediate);
      return new Response('finished');
    });
    expect(await (await fetch(listener.url)).text()).toBe('finished');
    await closed;
    await expect(fetch(listener.url)).rejects.toThrow();
  });
});
