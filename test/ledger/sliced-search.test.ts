import { expect, test } from 'vitest';
import { runInSlices, SearchAbandoned } from '../../src/ledger/sliced-search.ts';
import { openTestApp } from '../support/app.ts';

test('a long search lets writes through, and sees them', async () => {
  const { ledger, hosts } = await openTestApp();
  const search = runInSlices(ledger, new AbortController().signal, function* (first) {
    let view = first;
    while (view.state.inventory.size === 0) view = yield;
    return view.state.inventory.size;
  });
  await hosts(3);
  expect(await search).toBe(3);
});

test('a search stops when its client leaves', async () => {
  const { ledger } = await openTestApp();
  const client = new AbortController();
  const search = runInSlices(ledger, client.signal, function* () {
    setImmediate(() => client.abort());
    for (;;) yield;
  });
  await expect(search).rejects.toBeInstanceOf(SearchAbandoned);
});
