import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';

/** Where the built page is from a bundle in `dist/`, and from this source file. */
const FOLDER = ['./web/', '../../../dist/web/']
  .map((place) => new URL(place, import.meta.url))
  .find((url) => existsSync(new URL('index.html', url)));

const packedAssets = new Map<string, Uint8Array>();

async function plainFile(name: string): Promise<Uint8Array | undefined> {
  if (!FOLDER) return undefined;
  return readFile(new URL(name, FOLDER)).catch((error: NodeJS.ErrnoException) =>
    error.code === 'ENOENT' || error.code === 'ENAMETOOLONG' ? undefined : Promise.reject(error),
  );
}

/** A file of the page. An asset never changes under its name, so `NAME.gz` is made once. */
export async function pageFile(name: string): Promise<Uint8Array | undefined> {
  if (!/^assets\/.+\.gz$/.test(name)) return plainFile(name);
  if (!packedAssets.has(name)) {
    const plain = await plainFile(name.slice(0, -'.gz'.length));
    if (plain) packedAssets.set(name, await promisify(gzip)(plain));
  }
  return packedAssets.get(name);
}
