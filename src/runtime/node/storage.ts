import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Environment } from '../../terminal/terminal.ts';
import type { StorageOptions } from './options.ts';

/** Where the truth is kept: at `url` if there is one, and otherwise in `dataDir`. */
export interface Storage {
  readonly url?: string | undefined;
  readonly dataDir: string;
}

export function storageOf({ dataDir }: StorageOptions, env: Environment): Storage {
  return { url: env.DATABASE_URL?.trim() || undefined, dataDir: resolve(dataDir) };
}

export function hasEmbedded({ dataDir }: Storage): boolean {
  return existsSync(join(dataDir, 'database')) && !existsSync(join(dataDir, 'database.incomplete'));
}

/** For people and logs: never the password. */
export function describeStorage({ url, dataDir }: Storage): string {
  if (url === undefined) return dataDir;
  if (!URL.canParse(url)) return 'DATABASE_URL';
  const { host, pathname } = new URL(url);
  return `postgres://${host}${pathname}`;
}
