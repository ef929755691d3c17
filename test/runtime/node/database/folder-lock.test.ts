import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { lockFolder } from '../../../../src/runtime/node/database/folder-lock.ts';
import { scratchFolder } from '../../../support/scratch.ts';

it.each([
  ['a new folder', 'data'],
  ['a path too long for a socket', 'long '.repeat(40)],
])('holds %s until it is released', async (_, name) => {
  const dataDir = join(scratchFolder(), name);
  const release = await lockFolder(dataDir);
  await expect(lockFolder(dataDir)).rejects.toThrow(/in use .* --data-dir/);
  await release();
  await (await lockFolder(dataDir))();
  expect(readdirSync(join(dataDir, 'lock'))).toEqual([]);
});

it('is not fooled by a leftover whose process id is in use again', async () => {
  const dataDir = scratchFolder();
  mkdirSync(join(dataDir, 'lock'));
  writeFileSync(join(dataDir, 'lock', `${process.pid}-00000000`), '');
  await (await lockFolder(dataDir))();
  expect(readdirSync(join(dataDir, 'lock'))).toEqual([]);
});

it('goes to at most one of those who ask at once', async () => {
  const dataDir = scratchFolder();
  const results = await Promise.allSettled([1, 2, 3].map(() => lockFolder(dataDir)));
  const releases = results.flatMap((result) => (result.status === 'fulfilled' ? [result.value] : []));
  await Promise.all(releases.map((release) => release()));
  expect(releases.length).toBeLessThanOrEqual(1);
});

it('says what to do when the folder cannot be made', async () => {
  const file = join(scratchFolder(), 'file');
  writeFileSync(file, '');
  await expect(lockFolder(file)).rejects.toThrow(/Cannot write to the data folder .*--data-dir/);
});
