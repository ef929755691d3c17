import { readFile } from 'node:fs/promises';
import { Failure, usageFailure } from '../failure.ts';

const PUBLIC_KEY = /^(?:ssh|ecdsa|sk)-\S+\s+\S/;

/** Each of `given` is a public key or a file of them. Anything else, a private key above all, is never sent. */
export async function readKeys(given: readonly string[] = []): Promise<string[]> {
  const keys = await Promise.all(
    given.map((text) => (PUBLIC_KEY.test(text.trim()) ? [text.trim()] : keysIn(text))),
  );
  return [...new Set(keys.flat())];
}

async function keysIn(path: string): Promise<string[]> {
  const content = await readFile(path, 'utf8').catch(({ code }: NodeJS.ErrnoException) => {
    throw usageFailure(
      `--ssh-key: it is neither a public key nor a file that can be read (${code}); name a .pub file`,
    );
  });
  const keys = content
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => line !== '' && !line.startsWith('#'));
  if (keys.length > 0 && keys.every((key) => PUBLIC_KEY.test(key))) return keys;
  throw usageFailure(`--ssh-key: ${path} is not a list of public keys; name the file that ends in .pub`);
}

/** The whole list as the flags leave it, or nothing if they do not touch it. */
export async function changedKeys(
  stored: readonly string[],
  added: readonly string[] = [],
  removed: readonly string[] = [],
): Promise<string[] | undefined> {
  if (added.length + removed.length === 0) return undefined;
  const isNamed = (key: string, text: string): boolean => key === text.trim() || key.endsWith(` ${text}`);
  const unknown = removed.find((text) => !stored.some((key) => isNamed(key, text)));
  if (unknown !== undefined) {
    throw new Failure(
      'not-found',
      `--remove-ssh-key: they have no key "${unknown}"; "users show" lists theirs`,
    );
  }
  const kept = stored.filter((key) => !removed.some((text) => isNamed(key, text)));
  return [...new Set([...kept, ...(await readKeys(added))])];
}
