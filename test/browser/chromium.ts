import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { type Browser, chromium } from 'playwright-core';

function findChromium() {
  const folders = (process.env.PATH ?? '').split(delimiter);
  const found = ['chromium', 'chromium-browser', 'google-chrome']
    .flatMap((name) => folders.map((folder) => join(folder, name)))
    .find(existsSync);
  const path = process.env.CHROMIUM_BIN || found;
  if (!path) throw new Error('No Chromium on PATH; install the chromium package, or set CHROMIUM_BIN');
  return path;
}

let shared: Promise<Browser> | undefined;

/** One for the whole process. It ends when the process does. */
export function sharedChromium() {
  shared ??= chromium.launch({ executablePath: findChromium(), args: ['--disable-gpu', '--disable-quic'] });
  return shared;
}
