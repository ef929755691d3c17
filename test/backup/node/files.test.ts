import { existsSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { beforeAll, expect, it } from 'vitest';
import { readBackupLines } from '../../../src/backup/node/read-file.ts';
import { saveBackup } from '../../../src/backup/node/save.ts';
import { readBackup } from '../../../src/backup/read.ts';
import { project, write } from '../../ledger/requests.ts';
import { openTestLedger } from '../../support/ledger.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { backUp } from '../support.ts';

let text: string;

beforeAll(async () => {
  const { database, ledger } = await openTestLedger();
  await write(ledger, project('café'));
  text = `${(await backUp(database)).join('\n')}\n`;
});

function read(content: string | Buffer) {
  const path = join(scratchFolder(), 'backup');
  writeFileSync(path, content);
  return readBackup(readBackupLines(path));
}

it.each([
  ['as it was written', () => gzipSync(text)],
  ['unzipped', () => text],
  ['zipped twice', () => gzipSync(gzipSync(text))],
  ['zipped in two parts', () => Buffer.concat([gzipSync(text.slice(0, 300)), gzipSync(text.slice(300))])],
  ['with a BOM and CRLF', () => `\ufeff${text.replaceAll('\n', '\r\n')}`],
  ['with blank lines and no last line break', () => `\n${text.replaceAll('\n', ' \n\n').trim()}`],
  ['in UTF-16', () => Buffer.from(`\ufeff${text}`, 'utf16le')],
])('a backup is read %s', async (_, content) => {
  expect(await read(content())).toMatchObject({ seq: 1, rows: { projects: 1, leases: 0 } });
});

it.each([
  ['an empty file', () => '', /is empty/],
  ['another kind of file', () => 'name,cpu\nh1,8\n', /not a Leasehold backup/],
  ['a SQL dump', () => gzipSync('--\n-- PostgreSQL database dump\n'), /pg_dump; load it .* with psql/],
  ['a zip archive', () => 'PK\x03\x04', /packed as zip; unpack it/],
  ['a reformatted backup', () => text.replaceAll('":', '": '), /edited or reformatted/],
  ['a later format', () => text.replace('"format":1', '"format":2'), /later version/],
  ['a lost row', () => text.replace(/^\["café".*\n/m, ''), /has 0 rows of projects, and should have 1/],
  ['a changed letter', () => text.replace('café', 'cafe'), /checksum does not match/],
  ['a line of noise', () => text.replace('\n', '\nnoise\n'), /lines cannot be read/],
  ['two backups in one', () => text + text, /goes on after its end/],
  [
    'a flipped bit',
    () => gzipSync(text).map((byte, index) => (index === 400 ? byte ^ 1 : byte)),
    /is damaged/,
  ],
])('%s is refused with its cause', async (_, content, cause) => {
  await expect(read(content() as Buffer)).rejects.toThrow(cause);
});

it('a backup that is cut anywhere says so', async () => {
  for (const whole of [Buffer.from(text.trimEnd()), gzipSync(text)]) {
    for (let length = whole.length - 1; length > 30; length -= 211)
      await expect(read(whole.subarray(0, length))).rejects.toThrow(/cut short/);
  }
});

async function* arriving(content: string, meanwhile = () => {}) {
  yield gzipSync(content);
  meanwhile();
}

it('a backup is saved for its owner alone, and has no name until it is whole', async () => {
  const folder = scratchFolder();
  const path = join(folder, 'site.gz');
  await saveBackup(
    arriving(text, () => expect(existsSync(path)).toBe(false)),
    path,
  );
  expect([readdirSync(folder), statSync(path).mode & 0o777]).toEqual([['site.gz'], 0o600]);
});

it('a backup through a symbolic link replaces the file behind it', async () => {
  const folder = scratchFolder();
  const [path, link] = [join(folder, 'site.gz'), join(folder, 'latest')];
  writeFileSync(path, 'stale');
  symlinkSync(path, link);
  await saveBackup(arriving(text), link, { force: true });
  expect(await readBackup(readBackupLines(path))).toMatchObject({ seq: 1 });
});

it('a file that appears meanwhile is not overwritten, nor is one by a backup that breaks off', async () => {
  const folder = scratchFolder();
  const path = join(folder, 'site.gz');
  await expect(
    saveBackup(
      arriving(text, () => writeFileSync(path, 'mine')),
      path,
    ),
  ).rejects.toThrow(/exists.*--force/);
  await expect(saveBackup(arriving(text.slice(0, -9)), path, { force: true })).rejects.toThrow(
    /nothing was saved/,
  );
  expect([readdirSync(folder), readFileSync(path, 'utf8')]).toEqual([['site.gz'], 'mine']);
});
