import { ImportError } from '../../importers/problems.ts';
import { Failure, usageFailure } from '../../terminal/failure.ts';
import { readInputFile } from '../../terminal/files.ts';
import type { Terminal } from '../../terminal/terminal.ts';

const PUBLIC_KEY = /^(?:ssh|ecdsa|sk)-\S+\s+\S/;
const MOST_BYTES = 2 ** 20;

/**
 * Returns the public keys in `given`, each of which is a key or a file of keys. Anything else is refused, so
 * a private key is never sent.
 */
export async function readKeys(terminal: Terminal, given: readonly string[] = []): Promise<string[]> {
  const keys = await Promise.all(
    given.map((text) => (PUBLIC_KEY.test(text.trim()) ? [text.trim()] : keysIn(terminal, text))),
  );
  return [...new Set(keys.flat())];
}

/** Returns a file's text. The text is empty if the file is binary, or too long to be a list of keys. */
async function textIn(terminal: Terminal, path: string): Promise<string> {
  // The error would quote the path, which may be a private key that was pasted in its place.
  const bytes = await readInputFile(terminal, path, MOST_BYTES).catch(() => {
    throw usageFailure('--ssh-key: it is neither a public key nor a file that can be read; name a .pub file');
  });
  const { decodeText } = await import('../../importers/decode.ts');
  try {
    return bytes.length > MOST_BYTES ? '' : decodeText(bytes).text;
  } catch (error) {
    if (error instanceof ImportError) return '';
    throw error;
  }
}

async function keysIn(terminal: Terminal, path: string): Promise<string[]> {
  const keys = (await textIn(terminal, path))
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => line !== '' && !line.startsWith('#'));
  if (keys.length > 0 && keys.every((key) => PUBLIC_KEY.test(key))) return keys;
  throw usageFailure(`--ssh-key: ${path} is not a list of public keys; name the file that ends in .pub`);
}

/** Returns a user's keys after the additions and removals, or undefined if there are none of either. */
export async function changedKeys(
  terminal: Terminal,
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
  return [...new Set([...kept, ...(await readKeys(terminal, added))])];
}
